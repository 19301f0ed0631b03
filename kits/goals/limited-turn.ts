// A goal's limits on time and cost, for a turn that Tau has started without a goal.
import { readOnce, Refusal, threadAt } from "tau/kit";
import { services } from "tau/kit/host";
import type { Peer, ThreadView } from "../common/api.ts";
import type { KitHost } from "../common/host-api.ts";
import { STATUS as FALLBACK, successorIn } from "../limits/protocol.ts";
import { limitReached, promptIdOf } from "../triggers/host-api.ts";
import { eachMinute, isWaiting, MINUTE_MS } from "./follow-turn.ts";
import { limitsIn } from "./settings.ts";

export interface LimitedTurn {
  readonly thread: string;
  /** The id of the trigger that starts the turn. */
  readonly trigger: string;
  readonly costAtStart?: number;
  /** Replaces the project's cost limit for goals. */
  readonly dollars?: number;
}

/** Stops a thread, and gives the reason to the inbox and to those who wait for it. */
export async function giveUp(peer: Peer, thread: string, label: string, detail: string): Promise<void> {
  const status = { state: "failed", reason: "failed", label, detail, untilNextTurn: true } as const;
  await peer.ask(services, "set-status", { thread, name: "gave-up", status });
  await peer.ask(threadAt(thread), "stop", {});
}

/** Until the returned function is called, it stops that turn, or one that continues it on any agent, at either limit. */
export function limitTurn(host: Pick<KitHost, "peer" | "clock" | "logged">, turn: LimitedTurn): () => void {
  const { peer } = host;
  const { thread, trigger, costAtStart = 0, dollars } = turn;
  const isWorking = ({ info }: ThreadView): boolean => info.phase !== undefined && !isWaiting(info);
  const isInTurn = async (view: ThreadView): Promise<boolean> => {
    const { turnPrompt, statuses: { [FALLBACK]: fallback } = {} } = view.info;
    const successor = fallback?.state === "running" && successorIn(fallback.detail);
    if (successor) return isWorking(await readOnce(peer, threadAt(successor)));
    const continues = view.queue.some(({ id, continuation }) => id === turnPrompt && continuation);
    return isWorking(view) && (turnPrompt === promptIdOf(trigger) || continues);
  };
  let usedMs = 0;
  const look = async (): Promise<void> => {
    const view = await readOnce(peer, threadAt(thread));
    if (!(await isInTurn(view))) return;
    const usual = await limitsIn(peer, view.info.cwd);
    const limits = { ...usual, dollars: dollars ?? usual.dollars };
    const loop = { thread, limits, round: 0, startedAt: 0, now: (usedMs += MINUTE_MS), costAtStart };
    const limit = await limitReached(peer, loop);
    if (limit && (await isInTurn(await readOnce(peer, threadAt(thread)))))
      await giveUp(peer, thread, "Stopped at a limit", `${limit} Tau stopped the turn.`);
  };
  return eachMinute(host, () => look().catch(Refusal.ignore("not-found")));
}
