// Runtimes store a denied call as a failed one. Where Tau has not seen it blocked, its text tells the two apart.
import type { ItemOf } from "./transcript.ts";

/** The reasons by which a transcript tells a denied tool call from a failed one. */
export const DENIALS = {
  byUser: "The user did not allow this call.",
  /** For when the agent does not say who denied it. */
  unattributed: "It was not allowed.",
  /** Ends the reason for which a read-only thread refuses a call. */
  readOnly: "Only reading and searching work.",
} as const;
/** What a gate answers when a stop cuts it off. Nobody has denied that call. */
export const STOPPED = "The turn was stopped.";
/** The last is what Pi's own permission gate says, in a session that the `pi` command wrote. */
const ENDINGS = [...Object.values(DENIALS), "Blocked by user"];

/** An agent may put words of its own before the reason. A command that only printed one has more lines. */
export function wasDenied({ status, text, blocked }: Pick<ItemOf<"tool">, "status" | "text" | "blocked">): boolean {
  return blocked ?? (status === "failed" && !text.includes("\n") && ENDINGS.some((ending) => text.endsWith(ending)));
}
