// Between the host part and the worker that holds the pseudo-terminals.
import { repeatable } from "tau/kit";
import { findProgram, Shell } from "tau/kit/host";
import * as z from "zod/mini";
import { colors, picture, screenEvent, size } from "./protocol.ts";

const launch = z.object({
  cwd: z.string(),
  env: z.record(z.string(), z.optional(z.string())),
  run: z.optional(z.string()),
});
export type Launch = z.infer<typeof launch>;

export function commandFor({ env, run }: Launch): ReturnType<typeof Shell.terminalCommand> {
  return Shell.terminalCommand(process.platform, env, {
    run,
    pwsh: process.platform === "win32" ? findProgram("pwsh", env) : undefined,
  });
}

const report = z.union([
  screenEvent,
  z.object({ type: z.literal("titled"), title: z.string() }),
  z.object({ type: z.literal("exited"), failure: z.optional(z.string()) }),
]);
export type Report = z.infer<typeof report>;

const id = z.string();

export const shells = {
  path: "worker/shells",
  protocol: {
    messages: {
      start: repeatable("owner", { id, launch }),
      /** Answers only after `forget`, and so keeps the worker from counting as idle. */
      hold: repeatable("owner", { id }),
      /** Waits for the next change. Empty after `forget`. */
      read: repeatable("owner", { id }, z.array(report)),
      picture: repeatable("owner", { id }, picture),
      type: repeatable("owner", { id, bytes: z.instanceof(Uint8Array) }),
      lead: repeatable("owner", { id, size, colors }),
      "hang-up": repeatable("owner", { id }),
      forget: repeatable("owner", { id }),
    },
  },
};
