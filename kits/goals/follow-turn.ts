import { firstState, type Peer, threadAt, type ThreadView } from "tau/kit";
import { STATUS as FALLBACK } from "../limits/protocol.ts";

/** Whether the thread has no turn and no prompt that will run by itself, and is not being taken past a usage limit. */
export function isAtRest({ info, queue }: ThreadView): boolean {
  if (info.statuses?.[FALLBACK]?.state === "running") return false;
  return info.phase === undefined && queue.every(({ state }) => state === "held");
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
