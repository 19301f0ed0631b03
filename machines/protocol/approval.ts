import * as z from "zod/mini";

export const approvalSubject = z.discriminatedUnion("kind", [
  /** A shell command. It runs in `cwd`, or else in the thread's folder. */
  z.object({ kind: z.enum(["command", "outside-sandbox"]), command: z.string(), cwd: z.optional(z.string()) }),
  /** Every file that is changed, or every secret file that is read. A relative path starts in the thread's folder. */
  z.object({ kind: z.enum(["edits", "secrets"]), paths: z.array(z.string()) }),
  z.object({ kind: z.enum(["tool", "host"]), name: z.string() }),
]);
/** What an approval is about, in the terms that a remembered rule can match. */
export type ApprovalSubject = z.infer<typeof approvalSubject>;
