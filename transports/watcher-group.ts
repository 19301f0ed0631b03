import type { Clock } from "../machines/protocol/clock.ts";
import { encode } from "./codec.ts";
import type { Feed } from "./feed.ts";
import type { Link } from "./link.ts";

/** Up to this many clients get each event of a feed at once. */
const FEW = 4;
/** A write to a socket costs far more than the events in it, so more clients get theirs in rounds. */
const TICK_MS_PER_CLIENT = 2;
const LONGEST_TICK_MS = 100;
/** A round is sent at the first tick at which it has one event per this many clients, or at the last tick. */
const CLIENTS_PER_EVENT = 10;
const MAX_TICKS = 5;

/** No watch number encodes to more bytes than this, so a frame that fits with it fits for every watcher. */
const ANY_WATCH = Number.MAX_SAFE_INTEGER;
const ANY_WATCH_BYTES = encode(ANY_WATCH).length;

export interface Membership {
  /** Throws a refusal for an event past the limits. */
  post(seq: number, event: unknown): void;
  leave(): void;
}

const audiences = new WeakMap<Feed, WatcherGroup>();

/** All the watchers of one feed. An event is encoded once for them all. */
export class WatcherGroup {
  readonly #due = new Set<Link>();
  #clients = 0;
  #inRounds = false;
  #gathered = 0;
  #latest: { seq: number; head: Uint8Array } | undefined;

  static of(feed: Feed): WatcherGroup {
    const watchers = audiences.get(feed) ?? new WatcherGroup();
    audiences.set(feed, watchers);
    return watchers;
  }

  /** A link without a `clock`, such as a kit's, is never kept waiting and keeps nobody waiting. */
  join(link: Link, watch: number, clock?: Clock): Membership {
    const tail = encode(watch);
    if (clock) this.#clients++;
    return {
      post: (seq, event) => {
        link.hold(this.#headOf(seq, event), tail);
        if (clock && this.#clients > FEW) this.#addToRound(link, clock);
        else link.release();
      },
      leave: () => {
        if (clock) this.#clients--;
      },
    };
  }

  /** Encodes the frame up to its last value, the watch's number, which is all that differs between watchers. */
  #headOf(seq: number, event: unknown): Uint8Array {
    if (this.#latest?.seq !== seq) {
      const head = encode({ is: "event", seq, event, watch: ANY_WATCH }).subarray(0, -ANY_WATCH_BYTES);
      this.#latest = { seq, head };
      this.#gathered++;
      queueMicrotask(() => (this.#latest = undefined));
    }
    return this.#latest.head;
  }

  /** The first event after a pause leaves at once. */
  #addToRound(link: Link, clock: Clock): void {
    this.#due.add(link);
    if (this.#inRounds) return;
    this.#inRounds = true;
    queueMicrotask(() => this.#round(clock));
  }

  #round(clock: Clock): void {
    this.#inRounds = this.#due.size > 0;
    if (!this.#inRounds) return;
    for (const link of this.#due) link.release();
    this.#due.clear();
    this.#gathered = 0;
    this.#gather(clock, 1);
  }

  #gather(clock: Clock, tick: number): void {
    const next = (): void =>
      tick === MAX_TICKS || this.#gathered * CLIENTS_PER_EVENT >= this.#clients
        ? this.#round(clock)
        : this.#gather(clock, tick + 1);
    clock.setTimeout(next, Math.min(this.#clients * TICK_MS_PER_CLIENT, LONGEST_TICK_MS));
  }
}
