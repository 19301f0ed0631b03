import type { Frame, FrameOf, Position } from "../machines/protocol/frames.ts";
import { Refusal } from "../machines/protocol/refusal.ts";
import type { Link } from "./link.ts";
import type { Relayed } from "./served.ts";

/** The limit on asks that wait for an unreachable host. */
const MAX_OPEN_ASKS = 1000;

interface OpenAsk {
  readonly frame: FrameOf<"ask">;
  readonly waiters: Set<PromiseWithResolvers<unknown>>;
}

interface OpenWatch {
  readonly to: string;
  readonly client: Link;
  /** Its number on the client's link. */
  readonly watch: number;
  readonly end: (error: unknown) => void;
  /** How far the client got. */
  since: Position | undefined;
  /** Its number on the link to the other host, unless it waits for that link or for the client. */
  upstream?: number;
}

export interface RelayListener {
  /** Whether any ask or watch is open. */
  demand(wanted: boolean): void;
  asked(): void;
}

/**
 * Forwards clients' frames to a remote host, which validates them. It keeps only ids and positions, so after a
 * disconnect on either side a command is answered once and a watcher gets only what it missed.
 */
export class Relay {
  readonly #listener: RelayListener;
  readonly #asks = new Map<string, OpenAsk>();
  readonly #watches = new Set<OpenWatch>();
  readonly #upstream = new Map<number, OpenWatch>();
  #link: Link | undefined;
  #nextWatch = 0;
  #holds = 0;

  constructor(listener: RelayListener) {
    this.#listener = listener;
  }

  at(to: string): Relayed {
    return {
      send: ({ type, payload }) => this.#link?.post({ is: "send", to, type, payload }),
      ask: (frame, abandoned) => this.#ask({ ...frame, to }, abandoned),
      watch: (client, { watch, since }, end) => this.#watch({ to, client, watch, since, end }),
    };
  }

  /** Counts as demand until the function that it returns is called. */
  hold(): () => void {
    if (this.#holds++ === 0) this.#listener.demand(true);
    return () => {
      if (--this.#holds === 0) this.#listener.demand(false);
    };
  }

  attach(link: Link): void {
    this.#link = link;
    for (const open of this.#watches) this.#resume(open);
    for (const open of this.#asks.values()) this.#postAsk(open);
  }

  detach(): void {
    this.#link = undefined;
    for (const open of this.#watches) this.#pause(open);
  }

  refuseAsks(refusal: Refusal): void {
    for (const { waiters } of this.#asks.values()) for (const { reject } of waiters) reject(refusal);
  }

  end(refusal: Refusal): void {
    this.detach();
    this.refuseAsks(refusal);
    for (const { end } of this.#watches) end(refusal);
  }

  receive(frame: Frame): void {
    if (frame.is === "reply" || frame.is === "refused") {
      for (const { resolve, reject } of this.#asks.get(frame.id)?.waiters ?? [])
        if (frame.is === "reply") resolve(frame.value);
        else reject(new Refusal(frame.code, frame.message));
    } else if (frame.is === "ended") this.#upstream.get(frame.watch)?.end(new Refusal(frame.code, frame.message));
    else if (frame.is === "snapshot" || frame.is === "event") this.#pass(frame);
  }

  async #ask(frame: FrameOf<"ask">, abandoned: AbortSignal): Promise<unknown> {
    abandoned.throwIfAborted();
    const known = this.#asks.get(frame.id);
    if (!known && this.#asks.size >= MAX_OPEN_ASKS)
      throw new Refusal("busy", `${MAX_OPEN_ASKS} requests are waiting for that machine already.`);
    const open = known ?? { frame, waiters: new Set() };
    const answer = Promise.withResolvers<unknown>();
    const giveUp = (): void => answer.reject(abandoned.reason);
    abandoned.addEventListener("abort", giveUp);
    this.#asks.set(frame.id, open);
    open.waiters.add(answer);
    if (!known) this.#postAsk(open);
    const release = this.hold();
    this.#listener.asked();
    try {
      return await answer.promise;
    } finally {
      abandoned.removeEventListener("abort", giveUp);
      open.waiters.delete(answer);
      if (open.waiters.size === 0) this.#asks.delete(frame.id);
      release();
    }
  }

  #postAsk({ frame, waiters }: OpenAsk): void {
    try {
      this.#link?.post(frame);
    } catch (error) {
      for (const { reject } of waiters) reject(error);
    }
  }

  #watch(open: OpenWatch): () => void {
    this.#watches.add(open);
    this.#resume(open);
    const release = this.hold();
    return () => {
      this.#pause(open);
      if (this.#watches.delete(open)) release();
    };
  }

  /** It resumes under a new number, so that frames still on their way under the old one are dropped. */
  #resume(open: OpenWatch): void {
    if (!this.#link || open.upstream !== undefined || !this.#watches.has(open)) return;
    open.upstream = this.#nextWatch++;
    this.#upstream.set(open.upstream, open);
    this.#link.post({ is: "watch", watch: open.upstream, to: open.to, since: open.since });
  }

  #pause(open: OpenWatch): void {
    const { upstream } = open;
    if (upstream === undefined) return;
    open.upstream = undefined;
    this.#upstream.delete(upstream);
    this.#link?.post({ is: "unwatch", watch: upstream });
  }

  #pass(frame: FrameOf<"snapshot" | "event">): void {
    const open = this.#upstream.get(frame.watch);
    if (!open) return;
    // A slow client blocks no other and uses no memory here, since the remote host keeps the events that it missed.
    if (open.client.congested) {
      this.#pause(open);
      return open.client.whenDrained(() => this.#resume(open));
    }
    open.since = frame.is === "snapshot" ? frame.at : open.since && { epoch: open.since.epoch, seq: frame.seq };
    try {
      open.client.post({ ...frame, watch: open.watch });
    } catch (error) {
      open.end(error);
    }
  }
}
