// Hands a conflict or a failed check back to the thread, as a goal.
import { Refusal, threadAt } from "tau/kit";
import type { Peer } from "../common/api.ts";
import { shellWord } from "../common/protocol.ts";
import { goalOptions } from "../goals/api.ts";
import { goals } from "../goals/protocol.ts";
import { quoted, type Trigger } from "../triggers/host-api.ts";
import { promptToResolve } from "../workspace/host-api.ts";
import { MAX_ROUNDS, type Outcome } from "./machine.ts";
import { type Landing, type Part, type Problem } from "./protocol.ts";
import type { Fault } from "./records.ts";

/** The turns that a goal gets in each round. */
const GOAL_ROUNDS = 3;
const HAS_COMMIT = "git merge-base --is-ancestor";

/** The check of the goal that the user has given the thread. */
export async function goalCheckOf(peer: Peer, thread: string): Promise<string | undefined> {
  const goal = await peer.ask(goals, "latest", { thread }).catch(Refusal.ignore("not-found"));
  return goal && !goal.isDefault && !goal.check.includes(HAS_COMMIT) ? goal.check : undefined;
}

export const triggerIdOf = ({ id, round }: Landing): string => `landing ${id} ${round}`;

export function triggerFor(
  landing: Landing,
  part: Part,
  { source, files }: Fault,
  problem: Problem,
  hasBase: boolean,
): Trigger {
  const { base, check = "" } = part;
  const isOwn = part === landing.parts[0];
  const named = `${base} (commit ${source})`;
  const text =
    problem.reason === "conflict"
      ? [
          `This branch cannot land, because it conflicts with ${base}.`,
          promptToResolve(
            { outcome: "conflicts", method: "merge", source: named, files },
            isOwn ? undefined : part.cwd,
          ),
        ]
      : [
          `This branch cannot land, because the check fails once it is merged with ${base}. The check ran in a fresh checkout, which has only committed files.`,
          ...(isOwn ? [] : [`Do this in ${part.cwd}.`]),
          hasBase ? `This branch now has all commits of ${base}.` : `First merge ${named} into this branch.`,
          "Fix the cause, and keep the intent of both sides. Do not weaken the check, and do not push.",
          quoted("The check", check),
          quoted("Its output", problem.output ?? ""),
        ];
  // A script stops at the first line that fails.
  const goal = [
    ...(isOwn ? [] : [`cd ${shellWord(part.cwd)}`]),
    ...(hasBase ? [] : [`${HAS_COMMIT} ${source} HEAD`]),
    ...(check ? [check] : []),
  ].join("\n");
  const what =
    problem.reason === "conflict" ? `It conflicts with ${base}` : `The check failed on the merge with ${base}`;
  return {
    id: triggerIdOf(landing),
    thread: landing.thread,
    cause: `${what} (landing, round ${landing.round} of ${MAX_ROUNDS})`,
    content: { text: text.join("\n\n"), kitOptions: goalOptions({ check: goal, rounds: GOAL_ROUNDS }) },
  };
}

/**
 * Waits until the thread's work is over, and says why if that has not succeeded. Nobody watches a landing, so a turn
 * that a restart has interrupted is resumed, once for each `resumeId`.
 */
export async function untilSettled(
  peer: Peer,
  thread: string,
  except: string[],
  resumeId: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const settle = () => peer.ask(threadAt(thread), "await-settled", { except }, undefined, signal);
  let settled = await settle();
  signal.throwIfAborted();
  if (settled.outcome?.kind === "interrupted") {
    await peer.ask(threadAt(thread), "resume", {}, resumeId).catch(Refusal.ignore("invalid"));
    settled = await settle();
  }
  return settled.succeeded ? undefined : (settled.reason ?? "It was stopped.");
}

export function obstacle(reason: Problem["reason"], text: string, output?: string): Outcome {
  return { is: "obstacle", problem: { reason, text, output } };
}
