/** The mutants that no model catches, each with the reason. They count against the figure of `npm run mutate`. */
export const SURVIVORS: Readonly<Record<string, string>> = {
  "agentTools.resting always: goes to deciding": "The first transition of `deciding` has the same guard and target.",
  "connection.linked.greeting.doubting after proofDeadline: does not re-enter":
    "The target is an ancestor of the source, which XState re-enters in any case.",
  "connection.linked.online.probing after proofDeadline: does not re-enter":
    "The target is an ancestor of the source, which XState re-enters in any case.",
  "delegation.supervising.delegating on own-agents.ended: goes to supervising":
    "No stop is pending while a child is watched, so `sent` leads straight to `supervising`.",
  "delivery.open.work.sending deliver onError: goes to yielding":
    "The link is up and the refusal is noted, so `yielding` leads straight to `recalling`.",
  "sandbox.live.starting on open: does not re-enter":
    "The target is an ancestor of the source, which XState re-enters in any case.",
  "sandbox.live.starting on path-replaced: does not re-enter":
    "The target is an ancestor of the source, which XState re-enters in any case.",
  "sandbox.live.running.idle on open #1: does not re-enter":
    "The target is an ancestor of the source, which XState re-enters in any case.",
  "sandbox.live.running.idle on path-replaced #1: does not re-enter":
    "The target is an ancestor of the source, which XState re-enters in any case.",
  "sandbox.live.running.busy on open #1: does not re-enter":
    "The target is an ancestor of the source, which XState re-enters in any case.",
  "sandbox.live.running.busy on path-replaced #1: does not re-enter":
    "The target is an ancestor of the source, which XState re-enters in any case.",
};
