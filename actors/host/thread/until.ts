import { type AnyActorRef, type Snapshot, type SnapshotFrom, waitFor } from "xstate";
import { Refusal } from "../../../machines/protocol/refusal.ts";

export function unloaded(thread: string): Refusal {
  return new Refusal(
    "disconnected",
    `Tau stopped running the thread. \`tau resume ${thread}\` continues what it left unfinished.`,
  );
}

/** Waits for a state of one of a thread's actors. It rejects if the thread is unloaded first. */
export async function until<Actor extends AnyActorRef>(
  thread: string,
  actor: Actor,
  holds: (snapshot: SnapshotFrom<Actor>) => boolean,
): Promise<void> {
  const hasEnded = (): boolean => (actor.getSnapshot() as Snapshot<unknown>).status !== "active";
  // The wait rejects only when the actor ends, which is checked below.
  if (!hasEnded()) await Promise.allSettled([waitFor(actor, holds)]);
  if (hasEnded()) throw unloaded(thread);
}
