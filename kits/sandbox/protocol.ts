import { repeatable } from "tau/kit";
import * as z from "zod/mini";

export const KIT = "tau.sandbox";
export const OUTSIDE_TOOL = "run_outside_sandbox";
export { PRIVATE_PORT } from "./messages.ts";

export const sandbox = {
  path: `kit/${KIT}`,
  protocol: {
    messages: {
      /** Starts an empty sandbox, to find out whether that works here. `problem` includes its remedy. */
      status: repeatable("read", {}, z.object({ problem: z.optional(z.string()) })),
      /** What the sandbox blocked in the turn that was running at that time. */
      blocked: repeatable("read", { thread: z.string(), at: z.number() }, z.array(z.string())),
    },
  },
};
