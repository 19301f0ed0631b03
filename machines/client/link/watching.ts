import type { Address, Peer, Protocol, StateOf, Watch } from "../../protocol/actor.ts";
import { type ThreadView, threadAt } from "../../protocol/thread.ts";
import type { Item } from "../../protocol/transcript.ts";

/** Resolves with a watch's first state, or throws its refusal. */
export function firstState<State, Event>(watch: Watch<State, Event>): Promise<State> {
  return new Promise((resolve, reject) => {
    const look = (): void => {
      const { current } = watch;
      if (current.status === "loading") return;
      stop();
      if (current.status === "ready") resolve(current.state);
      else reject(current.refusal);
    };
    const stop = watch.subscribe(look);
    look();
  });
}

/** Reads an actor's present state, without going on to watch it. */
export async function readOnce<P extends Protocol>(peer: Peer, address: Address<P>): Promise<StateOf<P>> {
  const watch = peer.watch(address);
  try {
    return await firstState(watch);
  } finally {
    watch.close();
  }
}

/** A thread with its whole transcript, read page by page. */
export async function readWholeThread(peer: Peer, id: string): Promise<ThreadView> {
  const view = await readOnce(peer, threadAt(id));
  const newestFirst: Item[][] = [view.items];
  for (let before = view.older; before !== null;) {
    const page = await peer.ask(threadAt(id), "history", { before });
    newestFirst.push(page.items);
    before = page.older;
  }
  return { ...view, items: newestFirst.toReversed().flat(), older: null };
}
