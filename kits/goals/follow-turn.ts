import { firstState, threadAt } from "tau/kit";
import type { Peer, ThreadView } from "../common/api.ts";
import type { KitHost } from "../common/host-api.ts";
import { STATUS as FALLBACK } from "../limits/protocol.ts";

export const MINUTE_MS = 60_000;

/** Whether the thread has no turn and no prompt that will run by itself, and is not being taken past a usage limit. */
export function isAtRest({ info, queue }: ThreadView): boolean {
  if (info.statuses?.[FALLBACK]?.state === "running") return false;
  return info.phase === undefined && queue.every(({ state }) => state === "held");
}

/** Whether the thread waits for an answer, a run slot or a usage limit's reset. A loop's time stands still then. */
export function isWaiting({ status, phase, resumeAtReset }: ThreadView["info"]): boolean {
  return status === "waiting" || phase === "slot" || resumeAtReset;
}

/** Returns the function that ends it. Timers stand still while the computer sleeps, so only time that was used counts. */
export function eachMinute(
  { clock, logged }: Pick<KitHost, "clock" | "logged">,
  look: () => Promise<void>,
): () => void {
  const tick = (): void => {
    timer = clock.setTimeout(tick, MINUTE_MS);
    look().catch(logged("The limits of a running turn could not be checked"));
  };
  let timer = clock.setTimeout(tick, MINUTE_MS);
  return () => clock.clearTimeout(timer);
}

/** Follows a thread until it is at rest, and returns its state then. */
export function followTurn(
  peer: Peer,
  thread: string,
  signal: AbortSignal,
  changed?: (view: ThreadView) => void,
): Promise<ThreadView> {
  signal.throwIfAborted();
  const watch = peer.watch(threadAt(thread));
  const holds = (view: ThreadView, event?: { type: string }): boolean => {
    if (signal.aborted || (event && event.type !== "info-changed")) return false;
    changed?.(view);
    return isAtRest(view);
  };
  return firstState(watch, holds, signal)
    .catch((error: unknown) => Promise.reject(signal.aborted ? new Error("It was stopped.") : error))
    .finally(() => watch.close());
}
