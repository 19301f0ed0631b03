import type { FeedShape, Watch, Watched } from "../machines/protocol/actor.ts";
import type { FrameOf, Position } from "../machines/protocol/frames.ts";
import { Refusal } from "../machines/protocol/refusal.ts";

/** The watching side of a feed: a copy of the actor's state, folded from its events. */
export class Watcher implements Watch<unknown, unknown> {
  current: Watched<unknown> = { status: "loading" };
  position: Position | undefined;
  readonly path: string;
  readonly close: () => void;
  readonly retry: () => void;
  readonly #shape: FeedShape;
  readonly #listeners = new Set<(event?: unknown) => void>();

  constructor(path: string, shape: FeedShape, { close, retry }: Pick<Watcher, "close" | "retry">) {
    this.retry = retry;
    this.path = path;
    this.#shape = shape;
    this.close = close;
  }

  subscribe(listener: (event?: unknown) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  foldLocally(event: unknown): void {
    if (this.current.status !== "ready") return;
    this.#change({ status: "ready", state: this.#shape.fold(this.current.state, event) }, event);
  }

  /** Throws at a frame that does not fit; the next watch then starts from a snapshot. */
  receive(frame: FrameOf<"snapshot" | "event">): void {
    const last = this.position;
    this.position = undefined;
    if (frame.is === "snapshot") {
      const state = Refusal.unlessValid(this.#shape.state, frame.state, "snapshot");
      this.position = frame.at;
      return this.#change({ status: "ready", state });
    }
    if (!last || frame.seq !== last.seq + 1)
      throw new Refusal("invalid", `Event ${frame.seq} of ${this.path} is out of order.`);
    const event = Refusal.unlessValid(this.#shape.event, frame.event, "event");
    this.position = { epoch: last.epoch, seq: frame.seq };
    this.foldLocally(event);
  }

  refuse(refusal: Refusal): void {
    this.position = undefined;
    this.#change({ status: "refused", refusal });
  }

  #change(next: Watched<unknown>, event?: unknown): void {
    this.current = next;
    for (const listener of this.#listeners) listener(event);
  }
}
