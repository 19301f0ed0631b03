// Decides what a request still waits for, once nothing is left that would wake its thread.
import type { Found } from "./forge.ts";
import type { Comment } from "./protocol.ts";
import type { Note } from "./watch-machine.ts";

/** Each reviewer's latest verdict. Being asked again does not take a request for changes back. */
export function verdictsIn(comments: readonly Comment[]): Comment[] {
  const given = comments.filter(({ verdict }) => verdict !== undefined && verdict !== "asked");
  return [...new Map(given.map((comment) => [comment.author, comment])).values()];
}

export interface Standing {
  readonly label: string;
  readonly found: Found;
  /** The agent was told of a conflict at this commit, and has not resolved it. */
  readonly conflicts: boolean;
  /** The agent was given comments on this commit, changed nothing, and nobody has approved since. */
  readonly unanswered: boolean;
  /** The commit is so new that checks may still be added to it. */
  readonly isFresh: boolean;
  /** The verdicts of people with write access. */
  readonly verdicts: readonly Comment[];
  readonly wasReviewAsked: boolean;
}

/** Returns nothing if the request is green and approved. */
export function obstacleOf(standing: Standing): Note | undefined {
  const { label, found, verdicts } = standing;
  const named = (state: string): string =>
    found.checks.flatMap((check) => (check.state === state ? check.name : [])).join(", ");
  const waits = (what: string): Note => ({ label: `${label} waits for ${what}` });
  if (standing.conflicts) {
    const detail = `${label} still conflicts with ${found.base} after the agent's turn.`;
    return { label: `${label} has conflicts`, detail, reason: "conflict" };
  }
  if (named("failed")) {
    const detail = `The agent pushed no fix for the failed checks of ${label}: ${named("failed")}.`;
    return { label: `${label} has failed checks`, detail, reason: "check" };
  }
  if (standing.unanswered) {
    const detail = `The agent changed nothing for the comments on ${label}. Read its answer, and reply to them.`;
    return { label: `${label} has comments`, detail, reason: "review" };
  }
  if (named("pending")) return waits("checks");
  if (named("cancelled")) {
    const detail = `Checks of ${label} were cancelled: ${named("cancelled")}. Run them again.`;
    return { label: `${label} has cancelled checks`, detail, reason: "check" };
  }
  if (standing.isFresh) return waits("checks");
  if (found.state === "draft") return { label: `${label} is a draft` };
  const has = (verdict: Comment["verdict"]): boolean => verdicts.some((one) => one.verdict === verdict);
  if (has("changes") || (standing.wasReviewAsked && !has("approved"))) return waits("approval");
  if (found.obstacle === "blocked" || found.conflicts)
    return { label: `${label} cannot be merged yet`, detail: "A required review or check is still missing." };
  return undefined;
}
