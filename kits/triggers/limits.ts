import { counted, Refusal, threadAt } from "tau/kit";
import type { Peer } from "../common/api.ts";
import { limits as usageLimits } from "../limits/protocol.ts";
import type { Limits } from "./protocol.ts";

export interface Loop {
  readonly thread: string;
  readonly limits: Limits;
  /** How many rounds have run. */
  readonly round: number;
  readonly startedAt: number;
  /** What `costOf` gave when the loop started. */
  readonly costAtStart: number;
  readonly now?: number;
}

/** Returns what the thread and those that took its work over have cost so far, in dollars, without what a subscription covered. */
export async function costOf(peer: Peer, thread: string): Promise<number> {
  const own = (await peer.ask(threadAt(thread), "usage", {}))?.cost ?? 0;
  const handedOver = await peer.ask(usageLimits, "cost-of-successors", { thread }).catch(Refusal.ignore("not-found"));
  return own + (handedOver ?? 0);
}

/** Ask before each further round. Returns the sentence that names the limit, if one has been reached. */
export async function limitReached(peer: Peer, loop: Loop): Promise<string | undefined> {
  const { thread, limits, round, startedAt, costAtStart, now = Date.now() } = loop;
  if (round >= limits.rounds) return `The limit of ${counted(limits.rounds, "round")} was reached.`;
  if (now - startedAt >= limits.minutes * 60_000)
    return `The limit of ${counted(limits.minutes, "minute")} was reached.`;
  if ((await costOf(peer, thread)) - costAtStart >= limits.dollars)
    return `The cost limit of $${limits.dollars.toFixed(2)} was reached.`;
  return undefined;
}
