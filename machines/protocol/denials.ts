// Runtimes store a denied call as a failed one. Unless Tau saw it blocked, only its text shows the difference.
import type { Answer } from "./question.ts";
import type { ItemOf } from "./transcript.ts";

/** The reasons by which a transcript tells a denied tool call from a failed one. */
export const DENIALS = {
  byUser: "The user did not allow this call.",
  /** For when the agent does not say who denied it. */
  unattributed: "It was not allowed.",
  /** The end of the reason that a read-only thread gives for refusing a call. */
  readOnly: "Only reading and searching work.",
} as const;

/** Returns what to tell the agent if the answer denies an approval, with the user's reason, or `undefined` if it allows. */
export function refusalIn(answer: Answer): string | undefined {
  if (answer === null || typeof answer !== "object") return answer === true ? undefined : DENIALS.byUser;
  if ("allowFor" in answer) return undefined;
  return `The user says: "${answer.denyWith.trim().replaceAll(/\s+/g, " ")}" ${DENIALS.byUser}`;
}

/** What a gate answers when a stop cuts it off. Nobody has denied that call. */
export const STOPPED = "The turn was stopped.";
/** The last is what Pi's own permission gate says, in a session that the `pi` command wrote. */
const ENDINGS = [...Object.values(DENIALS), "Blocked by user"];

/** An agent may put its own text before the reason. A command that merely printed such a reason has more lines. */
export function wasDenied({ status, text, blocked }: Pick<ItemOf<"tool">, "status" | "text" | "blocked">): boolean {
  return blocked ?? (status === "failed" && !text.includes("\n") && ENDINGS.some((ending) => text.endsWith(ending)));
}
