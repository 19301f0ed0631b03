// Decides what a request still waits for, once nothing is left that would wake its thread.
import type { Found } from "./forge.ts";
import type { Comment } from "./protocol.ts";
import type { Note } from "./watch-machine.ts";
import type { Earlier } from "./watch-record.ts";

const MAX_FAILED_CHECKS = 100;

/** Each reviewer's latest verdict. Being asked again does not take a request for changes back. */
export function verdictsIn(comments: readonly Comment[]): Comment[] {
  const given = comments.filter(({ verdict }) => verdict !== undefined && verdict !== "asked");
  return [...new Map(given.map((comment) => [comment.author, comment])).values()];
}

/** An approval counts only for the commit that it was given to. */
export function approves({ verdict, commit }: Comment, { head }: Found): boolean {
  return verdict === "approved" && (commit ?? head) === head;
}

export function remembered(earlier: Earlier | undefined, found: Found, comments: readonly Comment[]): Earlier {
  const failed = found.checks.flatMap(({ name, state }) => (state === "failed" ? name : []));
  const isAsked = Boolean(found.hasReviewers) || comments.some(({ verdict }) => verdict === "asked");
  return {
    hadChecks: Boolean(earlier?.hadChecks) || found.checks.length > 0,
    failedChecks: [...new Set([...(earlier?.failedChecks ?? []), ...failed])].slice(-MAX_FAILED_CHECKS),
    wasReviewAsked: Boolean(earlier?.wasReviewAsked) || isAsked,
  };
}

export interface Standing extends Earlier {
  readonly label: string;
  readonly found: Found;
  /** The agent was told of a conflict at this commit, and has not resolved it. */
  readonly conflicts: boolean;
  /** The agent was given comments on this commit, changed nothing, and nobody has approved since. */
  readonly unanswered: boolean;
  /** The commit is so new that checks may still be added to it. */
  readonly isFresh: boolean;
  /** The commit has been up for so long that all of its checks should have appeared. */
  readonly isOverdue: boolean;
  /** The verdicts of people with write access. */
  readonly verdicts: readonly Comment[];
  /** The new comments and the verdicts of people who may or may not have write access. */
  readonly unverified: readonly Comment[];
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
  const missing = standing.failedChecks.filter((name) => !found.checks.some((check) => check.name === name));
  if (missing.length > 0 || (standing.hadChecks && found.checks.length === 0)) {
    const detail = `The latest commit of ${label} has no result from ${missing.join(", ") || "any check"}. Run the checks, or merge it yourself.`;
    return standing.isOverdue ? { label: `${label} lacks checks`, detail, reason: "check" } : waits("checks");
  }
  if (found.state === "draft") return { label: `${label} is a draft` };
  const approval = verdicts.findLast((one) => approves(one, found));
  const unread = standing.unverified.find(({ at, verdict }) => verdict === "changes" || !approval || at > approval.at);
  if (unread) {
    const detail = `The server does not tell Tau whether ${unread.author} has write access. Read their feedback on ${label}, and act on it yourself.`;
    return { label: `${label} has comments`, detail, reason: "review" };
  }
  const needsApproval = standing.wasReviewAsked || verdicts.length > 0;
  if (verdicts.some(({ verdict }) => verdict === "changes") || (needsApproval && !approval)) return waits("approval");
  if (found.obstacle === "blocked" || found.conflicts)
    return { label: `${label} cannot be merged yet`, detail: "A required review or check is still missing." };
  return undefined;
}
