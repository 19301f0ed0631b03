import { type Access, type Caller, whyNot } from "../machines/protocol/actor.ts";
import type { Clock } from "../machines/protocol/clock.ts";
import type { Frame, FrameOf } from "../machines/protocol/frames.ts";
import { Refusal, refusalOf } from "../machines/protocol/refusal.ts";
import type { Link } from "./link.ts";
import type { Directory, Served } from "./served.ts";
import { subscribe } from "./subscription.ts";

const MAX_WATCHES = 1000;

export interface ResponderOptions {
  readonly directory: Directory;
  readonly access: Access;
  readonly caller?: Caller;
  /** A clock is given for a client. When many clients watch a feed, they get its events in batches. */
  readonly clock?: Clock;
  /** Runs a command unless its id has been answered before. */
  readonly once?: (id: string, run: () => Promise<unknown>) => Promise<unknown>;
  /** Hears of failures that are no refusal, and of every failed `send`, whose sender hears nothing. */
  readonly failed?: (error: unknown, to: string) => void;
}

/** Answers one peer's sends, asks and watches, within the access it was granted. */
export class Responder {
  readonly #link: Link;
  readonly #options: ResponderOptions;
  readonly #watches = new Map<number, () => void>();
  readonly #lookups = new Map<string, Promise<Served>>();
  readonly #closed = new AbortController();

  constructor(link: Link, options: ResponderOptions) {
    this.#link = link;
    this.#options = options;
  }

  receive(frame: Frame): void {
    if (frame.is === "send") this.#deliver(frame).catch((error: unknown) => this.#options.failed?.(error, frame.to));
    else if (frame.is === "ask") void this.#answer(frame);
    else if (frame.is === "watch") void this.#watch(frame);
    else if (frame.is === "unwatch") this.#unwatch(frame.watch);
  }

  close(): void {
    this.#closed.abort(new Refusal("disconnected", "The asker has gone."));
    for (const watch of this.#watches.keys()) this.#unwatch(watch);
  }

  /** Events for one path keep their order: later ones wait behind a lookup that takes time. */
  async #withActor<Result>(path: string, act: (actor: Served) => Result): Promise<Result> {
    const found = this.#lookups.get(path) ?? this.#options.directory(path, this.#options.caller);
    if (!(found instanceof Promise)) return act(found);
    this.#lookups.set(path, found);
    let actor: Served;
    try {
      actor = await found;
    } finally {
      this.#lookups.delete(path);
    }
    return act(actor);
  }

  #require(needed: Access): void {
    const reason = whyNot(this.#options.access, needed);
    if (reason) throw new Refusal("forbidden", reason);
  }

  #deliver(frame: FrameOf<"send" | "ask">): Promise<unknown> {
    return this.#withActor(frame.to, ({ protocol, handlers, relayed }) => {
      if (relayed) {
        this.#require("owner");
        return frame.is === "ask" ? relayed.ask(frame, this.#closed.signal) : relayed.send(frame);
      }
      const message = Object.hasOwn(protocol.messages, frame.type) ? protocol.messages[frame.type] : undefined;
      if (!message) throw new Refusal("invalid", `${frame.to} takes no event ${JSON.stringify(frame.type)}.`);
      this.#require(message.access);
      const payload = Refusal.unlessValid(message.payload, frame.payload, frame.type);
      const id = frame.is === "ask" ? frame.id : crypto.randomUUID();
      const run = async (): Promise<unknown> =>
        await handlers[frame.type]?.(payload, { id, caller: this.#options.caller });
      return message.once && this.#options.once ? this.#options.once(id, run) : run();
    });
  }

  #refusal(error: unknown, to: string): Pick<Refusal, "code" | "message"> {
    if (!(error instanceof Refusal)) this.#options.failed?.(error, to);
    const { code, message } = refusalOf(error);
    return { code, message };
  }

  async #answer(frame: FrameOf<"ask">): Promise<void> {
    try {
      this.#link.post({ is: "reply", id: frame.id, value: await this.#deliver(frame) });
    } catch (error) {
      this.#link.post({ is: "refused", id: frame.id, ...this.#refusal(error, frame.to) });
    }
  }

  async #watch(frame: FrameOf<"watch">): Promise<void> {
    const { watch } = frame;
    const end = (error: unknown): void => {
      this.#unwatch(watch);
      this.#link.post({ is: "ended", watch, ...this.#refusal(error, frame.to) });
    };
    this.#unwatch(watch);
    if (this.#watches.size >= MAX_WATCHES)
      return end(new Refusal("busy", `A link holds at most ${MAX_WATCHES} watches.`));

    let stop: (() => void) | undefined;
    const cancel = (): void => stop?.();
    this.#watches.set(watch, cancel);
    await this.#withActor(frame.to, ({ protocol, feed, relayed }) => {
      if (this.#watches.get(watch) !== cancel) return;
      if (relayed) {
        this.#require("owner");
        stop = relayed.watch(this.#link, frame, end);
        return;
      }
      if (!protocol.feed || !feed) throw new Refusal("invalid", `${frame.to} cannot be watched.`);
      this.#require(protocol.feed.access);
      const shown = (this.#options.caller?.access === "read" && feed.forReaders) || feed;
      stop = subscribe(this.#link, shown, frame, end, this.#options.clock);
    }).catch(end);
  }

  #unwatch(watch: number): void {
    this.#watches.get(watch)?.();
    this.#watches.delete(watch);
  }
}
