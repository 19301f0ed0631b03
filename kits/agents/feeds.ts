import { isDeepStrictEqual } from "node:util";
import { Feed } from "tau/kit/host";
import type { AgentRow, Counts } from "./protocol.ts";
import type { AgentTrees } from "./trees.ts";

const GATHER_MS = 100;

/** A feed whose state is sent whole, and only when it has changed. */
class Shown<State> {
  readonly feed: Feed<State, State>;
  readonly #read: () => State;
  #sent: State | undefined;

  constructor(read: () => State) {
    this.#read = read;
    this.feed = new Feed<State, State>(read, 0);
  }

  refresh(): void {
    const state = this.#read();
    if (!isDeepStrictEqual(state, this.#sent)) this.feed.publish((this.#sent = state));
  }
}

/** What pages watch. The counts are there without the agents having been read. */
export class Feeds {
  readonly counts = new Shown<Counts>(() => this.#trees?.counts() ?? {});
  readonly #rowFeeds = new Map<string, Shown<AgentRow[] | null>>();
  #trees: AgentTrees | undefined;
  #gathering: NodeJS.Timeout | undefined;

  follow(trees: AgentTrees): void {
    this.#trees = trees;
    trees.subscribe(() => (this.#gathering ??= setTimeout(() => this.#publish(), GATHER_MS)));
    this.#publish();
  }

  treeOf(thread: string): Feed<AgentRow[] | null, AgentRow[] | null> {
    const tree = this.#rowFeeds.get(thread) ?? new Shown(() => this.#trees?.rowsOf(thread) ?? null);
    this.#rowFeeds.set(thread, tree);
    return tree.feed;
  }

  #publish(): void {
    this.#gathering = undefined;
    this.counts.refresh();
    for (const [thread, tree] of this.#rowFeeds) {
      if (tree.feed.watched) tree.refresh();
      else this.#rowFeeds.delete(thread);
    }
  }
}
