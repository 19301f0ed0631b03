import type { KitStatus } from "../common/api.ts";
import { hasMovedBase, isOpen, type Landing } from "./protocol.ts";

export const basesOf = ({ parts }: Pick<Landing, "parts">): string =>
  new Intl.ListFormat("en").format(new Set(parts.map(({ base }) => base)));

/** A few words on where a landing stands. */
export function labelOf(landing: Landing): string {
  const { stage, undoes, round, viaRequest } = landing;
  const base = basesOf(landing);
  const [doing, done] = undoes
    ? ["Undoing the landing", "Landing undone"]
    : [`Landing on ${base}`, `Landed on ${base}`];
  return {
    waiting: undoes ? "Queued to undo" : "Queued to land",
    merging: doing,
    checking: undoes ? "Checking the undo" : "Checking the merge",
    advancing: doing,
    blocked: `Waiting for ${base}`,
    requesting: "Landing through a request",
    following: "Lands when finished",
    mending: `Fixing to land, round ${round}`,
    landed: hasMovedBase(landing) || viaRequest ? done : "Nothing to land",
    "left-out": undoes ? "Not undone" : "Not landed",
    cancelled: "Cancelled",
  }[stage];
}

/** One sentence more, where there is something to say. */
export function detailOf(landing: Landing): string | undefined {
  const { stage, problem, parts } = landing;
  if (stage === "blocked") return "A thread or a Git operation is at work in the checkout that has this branch.";
  if (stage === "mending" || stage === "left-out") return problem?.text;
  if (stage === "waiting" && !landing.undoes && parts.every(({ check }) => check === undefined))
    return "No check has been set for it.";
  const unchecked =
    stage === "landed" && parts.find(({ commit, check }) => commit !== undefined && check === undefined);
  return unchecked ? `No check was run in ${unchecked.project}.` : undefined;
}

export function statusOf(landing: Landing): KitStatus | undefined {
  const shown = { label: labelOf(landing), detail: detailOf(landing) };
  if (isOpen(landing)) return { ...shown, state: "running" };
  if (landing.stage === "cancelled") return undefined;
  if (landing.stage === "landed") return { ...shown, state: "passed", untilNextTurn: true };
  return { ...shown, state: "failed", reason: landing.problem?.reason, untilNextTurn: true };
}
