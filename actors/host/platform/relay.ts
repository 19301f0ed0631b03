import * as z from "zod/mini";
import type { Message, Peer, Protocol } from "../../../machines/protocol/actor.ts";
import { part } from "../../../machines/protocol/kit-part.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { Feed } from "../../../transports/feed.ts";
import type { Envelope, Served } from "../../../transports/served.ts";

const KEPT_ACTORS = 200;
const ANYTHING = z.unknown();

export const kitStopped = (): Refusal => new Refusal("disconnected", "The extension has stopped.");

interface Relayed {
  readonly served: Served;
  state: unknown;
}

/** Proxies the actors of a part in another process. The host checks the sender, and the part checks the payload. */
export class Relays {
  readonly #peer: Peer;
  readonly #opened = new Map<string, Promise<Relayed>>();

  constructor(peer: Peer) {
    this.#peer = peer;
  }

  async at(path: string): Promise<Served> {
    const opening = this.#opened.get(path) ?? this.#open(path);
    this.#opened.set(path, opening);
    opening.catch(() => this.#opened.delete(path));
    return (await opening).served;
  }

  async published(path: string, event: unknown, state: unknown): Promise<void> {
    const relayed = await this.#opened.get(path);
    if (!relayed) return;
    relayed.state = state;
    relayed.served.feed?.publish(event);
  }

  /** Ends the feeds, so that watchers subscribe again and find the part that replaces this one. */
  end(): void {
    const gone = kitStopped();
    this.#forEachOpened((served) => served.feed?.end(gone));
  }

  /** Skips an actor that fails to open, since the caller of `at` gets that error. */
  #forEachOpened(act: (served: Served, path: string) => unknown): void {
    for (const [path, opening] of this.#opened)
      void Promise.allSettled([opening]).then(
        ([result]) => result.status === "fulfilled" && act(result.value.served, path),
      );
  }

  async #open(path: string): Promise<Relayed> {
    if (this.#opened.size >= KEPT_ACTORS) this.#closeUnwatched();
    const shape = await this.#peer.ask(part, "open", { path });
    const messages = Object.entries(shape.messages).map(([type, rules]): [string, Message] => [
      type,
      { ...rules, payload: ANYTHING, reply: ANYTHING },
    ]);
    const protocol: Protocol = {
      messages: Object.fromEntries(messages),
      feed: shape.feed && { access: shape.feed.access, state: ANYTHING, event: ANYTHING, fold: (state) => state },
    };
    const address = { path: `relayed/${path}`, protocol };
    const handlers: Served["handlers"] = Object.fromEntries(
      messages.map(([type]) => [
        type,
        (payload: unknown, { id, caller }: Envelope) => this.#peer.ask(address, type, { payload, caller }, id),
      ]),
    );
    const relayed: Relayed = {
      state: shape.feed?.state,
      served: { protocol, handlers, feed: shape.feed && new Feed(() => relayed.state) },
    };
    return relayed;
  }

  #closeUnwatched(): void {
    const close = (path: string): void => {
      this.#opened.delete(path);
      this.#peer.send(part, "close", { path });
    };
    this.#forEachOpened((served, path) => served.feed?.watched || close(path));
  }
}
