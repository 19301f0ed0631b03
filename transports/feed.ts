import type { Position } from "../machines/protocol/frames.ts";
import type { Refusal } from "../machines/protocol/refusal.ts";

/** A watcher that missed more events or bytes than this gets a snapshot instead. */
const REPLAY_LENGTH = 512;
const REPLAY_BYTES = 1024 * 1024;
const BYTES_PER_VALUE = 16;

/** Roughly what a value takes in memory. It stops counting once it is past `limit`. */
function sizeOf(value: unknown, limit: number): number {
  if (typeof value === "string" || value instanceof Uint8Array) return BYTES_PER_VALUE + value.length;
  let size = BYTES_PER_VALUE;
  if (typeof value !== "object" || value === null) return size;
  for (const part of Object.values(value)) if ((size += sizeOf(part, limit - size)) > limit) break;
  return size;
}

export interface FeedListener {
  published(seq: number, event: unknown): void;
  ended(refusal: Refusal): void;
}

/** The serving side of a watch: numbers an actor's events and keeps the latest for those who reconnect. */
export class Feed<State = unknown, Event = unknown> {
  readonly snapshot: () => State;
  /** What a Read-only device watches instead. */
  declare readonly forReaders?: Feed;
  readonly #epoch = crypto.randomUUID();
  readonly #listeners = new Set<FeedListener>();
  readonly #recent: { event: Event; bytes: number }[] = [];
  readonly #replayLength: number;
  #recentBytes = 0;
  #seq = 0;

  /** `snapshot` gives the state after every event published so far. */
  constructor(snapshot: () => State, replayLength = REPLAY_LENGTH) {
    this.#replayLength = replayLength;
    this.snapshot = snapshot;
  }

  get position(): Position {
    return { epoch: this.#epoch, seq: this.#seq };
  }

  get watched(): boolean {
    return this.#listeners.size > 0;
  }

  publish(event: Event): void {
    if (this.#replayLength > 0) this.#keep(event);
    const seq = ++this.#seq;
    for (const listener of this.#listeners) listener.published(seq, event);
  }

  /** The events after `position`, if they are all still here. */
  since(position: Position): Event[] | undefined {
    const missed = this.#seq - position.seq;
    if (position.epoch !== this.#epoch || missed < 0 || missed > this.#recent.length) return undefined;
    return this.#recent.slice(this.#recent.length - missed).map(({ event }) => event);
  }

  listen(listener: FeedListener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Ends every watch. With the code `disconnected`, watchers ask for the address again. */
  end(refusal: Refusal): void {
    const listeners = [...this.#listeners];
    this.#listeners.clear();
    for (const listener of listeners) listener.ended(refusal);
  }

  #keep(event: Event): void {
    const bytes = sizeOf(event, REPLAY_BYTES);
    this.#recent.push({ event, bytes });
    this.#recentBytes += bytes;
    while (this.#recent.length > this.#replayLength || this.#recentBytes > REPLAY_BYTES)
      this.#recentBytes -= this.#recent.shift()?.bytes ?? 0;
  }
}
