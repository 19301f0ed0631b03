import type { Address, PayloadOf, Peer, Protocol, StateOf, Watch } from "../../protocol/actor.ts";
import { threadAt, type ThreadRow, type ThreadView } from "../../protocol/thread.ts";
import { threads, type ThreadsProtocol } from "../../protocol/threads.ts";
import type { Item } from "../../protocol/transcript.ts";

/**
 * Resolves with a watch's first state, or the first for which `holds` is true. It throws the watch's refusal, or the
 * reason of `signal`.
 */
export function firstState<State, Event>(
  watch: Watch<State, Event>,
  holds: (state: State, event?: Event) => unknown = () => true,
  signal?: AbortSignal,
): Promise<State> {
  const { promise, resolve, reject } = Promise.withResolvers<State>();
  const look = (event?: Event): void => {
    const { current } = watch;
    if (current.status === "refused") reject(current.refusal);
    else if (current.status === "ready" && holds(current.state, event)) resolve(current.state);
    else if (signal?.aborted) reject(signal.reason);
    else return;
    stop();
    signal?.removeEventListener("abort", abort);
  };
  const abort = (): void => look();
  const stop = watch.subscribe(look);
  signal?.addEventListener("abort", abort);
  look();
  return promise;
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

const PAGE_ROWS = 5000;

/** Lists every thread that matches, newest first, page by page. */
export async function listThreads(
  peer: Peer,
  filter: Omit<PayloadOf<ThreadsProtocol, "list">, "after" | "limit"> = {},
): Promise<ThreadRow[]> {
  const rows: ThreadRow[] = [];
  for (let more = true; more;) {
    const page = await peer.ask(threads, "list", { ...filter, limit: PAGE_ROWS, after: rows.at(-1) });
    rows.push(...page.rows);
    more = page.more;
  }
  return rows;
}
