import type {
  Address,
  EventOf,
  MessageType,
  PayloadOf,
  Peer,
  Protocol,
  ReplyOf,
  StateOf,
  Watch,
} from "../machines/protocol/actor.ts";
import type { Frame, FrameOf } from "../machines/protocol/frames.ts";
import { Refusal, refusalOf } from "../machines/protocol/refusal.ts";
import type { Link } from "./link.ts";
import { Watcher } from "./watcher.ts";

interface PendingAsk {
  readonly frame: FrameOf<"ask">;
  readonly answer: PromiseWithResolvers<unknown>;
}

/** The asking side of a link. It outlives each link, and repeats open asks and resumes watches on the next one. */
export class Requester implements Peer {
  readonly #asks = new Map<string, PendingAsk>();
  readonly #watchers = new Map<number, Watcher>();
  #link: Link | undefined;
  #ended: Refusal | undefined;
  #nextWatch = 0;

  attach(link: Link): void {
    this.#link = link;
    for (const [watch, watcher] of this.#watchers) this.#postWatch(watch, watcher);
    for (const ask of this.#asks.values()) this.#postAsk(ask);
  }

  detach(): void {
    this.#link = undefined;
  }

  /** Call it when there will be no further link. It refuses all open and future requests. */
  end(message: string): void {
    this.detach();
    const refusal = (this.#ended ??= new Refusal("disconnected", message));
    this.refuseAsks(refusal);
    for (const watcher of this.#watchers.values()) watcher.refuse(refusal);
  }

  /** None of the open asks is asked again. */
  refuseAsks(refusal: Refusal): void {
    for (const ask of this.#asks.values()) ask.answer.reject(refusal);
    this.#asks.clear();
  }

  send<P extends Protocol, T extends MessageType<P>>(to: Address<P>, type: T, payload: PayloadOf<P, T>): void {
    this.#link?.post({ is: "send", to: to.path, type, payload });
  }

  async ask<P extends Protocol, T extends MessageType<P>>(
    to: Address<P>,
    type: T,
    payload: PayloadOf<P, T>,
    id: string = crypto.randomUUID(),
    signal?: AbortSignal,
  ): Promise<ReplyOf<P, T>> {
    if (this.#ended) throw this.#ended;
    signal?.throwIfAborted();
    const message = to.protocol.messages[type] as P["messages"][T];
    const ask = this.#asks.get(id) ?? {
      frame: { is: "ask", id, to: to.path, type, payload },
      answer: Promise.withResolvers(),
    };
    this.#asks.set(id, ask);
    this.#postAsk(ask);
    const forget = (): unknown => this.#asks.get(id) === ask && this.#asks.delete(id);
    const abandon = (): void => {
      forget();
      ask.answer.reject(signal?.reason);
    };
    signal?.addEventListener("abort", abandon);
    try {
      return Refusal.unlessValid(message.reply, await ask.answer.promise, "reply") as ReplyOf<P, T>;
    } finally {
      signal?.removeEventListener("abort", abandon);
      forget();
    }
  }

  watch<P extends Protocol>({ path, protocol }: Address<P>): Watch<StateOf<P>, EventOf<P>> {
    if (!protocol.feed) throw new Error(`${path} has no feed`);
    const watch = this.#nextWatch++;
    const watcher: Watcher = new Watcher(path, protocol.feed, {
      retry: () => this.#retry(watch, watcher),
      close: () => {
        if (this.#watchers.delete(watch)) this.#link?.post({ is: "unwatch", watch });
      },
    });
    this.#watchers.set(watch, watcher);
    if (this.#ended) watcher.refuse(this.#ended);
    this.#postWatch(watch, watcher);
    return watcher as Watch<StateOf<P>, EventOf<P>>;
  }

  /** Asks again for a watch that was refused. */
  #retry(watch: number, watcher: Watcher): void {
    if (watcher.current.status === "refused" && this.#watchers.has(watch)) this.#postWatch(watch, watcher);
  }

  receive(frame: Frame): void {
    if (frame.is === "reply") this.#asks.get(frame.id)?.answer.resolve(frame.value);
    else if (frame.is === "refused") this.#asks.get(frame.id)?.answer.reject(new Refusal(frame.code, frame.message));
    else if (frame.is === "snapshot" || frame.is === "event") this.#fold(frame);
    else if (frame.is === "ended") {
      const watcher = this.#watchers.get(frame.watch);
      if (watcher && frame.code === "disconnected") this.#postWatch(frame.watch, watcher);
      else watcher?.refuse(new Refusal(frame.code, frame.message));
    }
  }

  #fold(frame: FrameOf<"snapshot" | "event">): void {
    const watcher = this.#watchers.get(frame.watch);
    try {
      watcher?.receive(frame);
    } catch (error) {
      // A bad frame from a remote host must not close the link to the local host.
      if (!watcher?.path.startsWith("machine/")) throw error;
      this.#link?.post({ is: "unwatch", watch: frame.watch });
      watcher.refuse(refusalOf(error));
    }
  }

  #postWatch(watch: number, watcher: Watcher): void {
    try {
      this.#link?.post({ is: "watch", watch, to: watcher.path, since: watcher.position });
    } catch (error) {
      watcher.refuse(error as Refusal);
    }
  }

  #postAsk(ask: PendingAsk): void {
    try {
      this.#link?.post(ask.frame);
    } catch (error) {
      ask.answer.reject(error);
    }
  }
}
