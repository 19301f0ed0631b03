import * as z from "zod/mini";
import { jobKind } from "./protocol.ts";

/** A program and its arguments, which no shell ever sees. `env` is added to the login shell's. */
const command = z.object({ argv: z.array(z.string()), env: z.optional(z.record(z.string(), z.string())) });
export type Command = z.infer<typeof command>;

/** Everything that one change of a tool needs. It is stored while it runs, so that the next host can repair it. */
export const job = z.object({
  kind: jobKind,
  tool: z.string(),
  label: z.string(),
  runtimes: z.array(z.string()),
  automatic: z.boolean(),
  from: z.optional(z.string()),
  /** These leave the install as it is. */
  prepare: z.array(command),
  change: z.array(command),
  /** These bring back a program that runs, wherever `change` has stopped. */
  restore: z.array(command),
});
export type Job = z.infer<typeof job>;
