// Runtimes store a denied call as a failed one. Where Tau has not seen it blocked, its text tells the two apart.
import type { ItemOf } from "./transcript.ts";

/** What an agent is told when the user has denied a tool call. */
export const DENIED_BY_USER = "The user did not allow this call.";
/** What a denied tool call shows when the agent does not say who denied it. */
export const DENIED = "It was not allowed.";
/** The sentence that ends the reason for which a read-only thread refuses a call. */
export const ONLY_READING = "Only reading and searching work.";
/** What a gate answers when a stop cuts it off. Nobody has denied that call. */
export const STOPPED = "The turn was stopped.";
/** The last is what Pi's own permission gate says, in a session that the `pi` command wrote. */
const ENDINGS = [DENIED_BY_USER, DENIED, ONLY_READING, "Blocked by user"];

/** An agent may put words of its own before the reason. A command that only printed one has more lines. */
export function wasDenied({ status, text, blocked }: Pick<ItemOf<"tool">, "status" | "text" | "blocked">): boolean {
  return blocked ?? (status === "failed" && !text.includes("\n") && ENDINGS.some((ending) => text.endsWith(ending)));
}
