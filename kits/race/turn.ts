import { type Peer, threadAt, type ThreadView } from "tau/kit";

/** Follows a thread until it is idle, and returns its state then. */
export function followTurn(
  peer: Peer,
  thread: string,
  signal: AbortSignal,
  changed: (view: ThreadView) => void,
): Promise<ThreadView> {
  signal.throwIfAborted();
  const watch = peer.watch(threadAt(thread));
  const { promise, resolve, reject } = Promise.withResolvers<ThreadView>();
  const abort = (): void => reject(new Error("It was stopped."));
  signal.addEventListener("abort", abort);
  watch.subscribe((event) => {
    const { current } = watch;
    if (current.status === "refused") reject(current.refusal);
    if (current.status !== "ready" || (event && event.type !== "info-changed")) return;
    const { info, queue } = current.state;
    changed(current.state);
    if (info.phase === undefined && queue.every(({ state }) => state === "held")) resolve(current.state);
  });
  return promise.finally(() => {
    signal.removeEventListener("abort", abort);
    watch.close();
  });
}

/** Why a thread at rest has not done its work, if it has not. */
export function problemIn({ info: { outcome } }: ThreadView): string | undefined {
  if (outcome?.kind === "completed") return undefined;
  return outcome?.reason ?? "It was stopped.";
}
