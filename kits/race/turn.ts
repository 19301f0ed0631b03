import { firstState, type Peer, threadAt, type ThreadView } from "tau/kit";

/** Follows a thread until it is idle, and returns its state then. */
export function followTurn(
  peer: Peer,
  thread: string,
  signal: AbortSignal,
  changed: (view: ThreadView) => void,
): Promise<ThreadView> {
  signal.throwIfAborted();
  const watch = peer.watch(threadAt(thread));
  const isIdle = (view: ThreadView, event?: { type: string }): boolean => {
    if (signal.aborted || (event && event.type !== "info-changed")) return false;
    changed(view);
    return view.info.phase === undefined && view.queue.every(({ state }) => state === "held");
  };
  return firstState(watch, isIdle, signal)
    .catch((error: unknown) => Promise.reject(signal.aborted ? new Error("It was stopped.") : error))
    .finally(() => watch.close());
}

/** Why a thread at rest has not done its work, if it has not. */
export function problemIn({ info: { outcome } }: ThreadView): string | undefined {
  if (outcome?.kind === "completed") return undefined;
  return outcome?.reason ?? "It was stopped.";
}
