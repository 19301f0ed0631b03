import type { ThreadParts } from "./turns.ts";

/** Keeps a thread in step with whichever other program owns its session. Returns the function that stops it. */
export function followOwner({ deps, runtime, ledger, backend }: ThreadParts): () => void {
  const { sharing, journal } = runtime;
  if (!sharing) return () => {};
  const { id } = ledger.record();
  let timer: unknown;

  /** An owner outlives its link, so it may store a prompt that the host has already put back in the queue. */
  const dropStored = (): void => {
    if (ledger.queue().some(({ state }) => state !== "sent"))
      ledger.dropStored(journal.promptsSince(ledger.record().journal, 0));
  };
  const attempt = (...steps: (() => void)[]): void => {
    try {
      for (const step of steps) step();
    } catch (error) {
      deps.logError(`Thread ${id} could not follow its session's owner`, error);
    }
  };
  const follow = (): void => backend.followOwner();
  // This runs later, so that a turn that has just ended is settled first.
  const followSoon = (): void => {
    deps.clock.clearTimeout(timer);
    timer = deps.clock.setTimeout(() => attempt(follow), 0);
  };

  attempt(dropStored);
  followSoon();
  const unsubscribe = sharing.subscribe((thread) => thread === id && attempt(follow, dropStored));
  const closings = backend.actor.subscribe({ next: () => backend.closed && followSoon(), error() {} });
  return () => {
    deps.clock.clearTimeout(timer);
    unsubscribe();
    closings.unsubscribe();
  };
}
