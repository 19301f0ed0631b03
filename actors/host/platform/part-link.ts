import type { Peer } from "../../../machines/protocol/actor.ts";
import { type NewQuestion, type Offers, part, partOwner } from "../../../machines/protocol/kit-part.ts";
import type { Answer } from "../../../machines/protocol/question.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import type { ThreadCall } from "../../../machines/protocol/tools.ts";
import type { Channel } from "../../../transports/channel.ts";
import { pair } from "../../../transports/pair.ts";
import { type Directory, serve } from "../../../transports/served.ts";
import { Relays } from "./relay.ts";

/** What a call to a kit can use of its thread. */
export interface CallContext {
  readonly signal: AbortSignal;
  readonly ask: (question: NewQuestion, asker: string) => Promise<Answer>;
  /** Lets another turn run meanwhile. */
  readonly withoutSlot: <Result>(work: () => Promise<Result>) => Promise<Result>;
}

/** While something waits for a part, the part has this long to answer a ping. */
const PING_MS = 3000;

export interface PartLinkOptions {
  /** Who its questions are shown to be from. */
  readonly asker: string;
  /** The host's actors, as far as the kit may reach them. */
  readonly directory: Directory;
  /** Whether anything waits on the part. */
  readonly busy?: (isBusy: boolean) => void;
  readonly hung: () => void;
  readonly closed: () => void;
  readonly logError: (error: unknown) => void;
}

/** The host's end of the link to one running part. */
export class PartLink {
  readonly peer: Peer;
  readonly relays: Relays;
  offers: Offers | undefined;
  readonly #calls = new Map<string, CallContext & { asking: (open: boolean) => void }>();
  readonly #options: PartLinkOptions;
  #waiting = 0;
  #watchdog: NodeJS.Timeout | undefined;

  constructor(channel: Channel, options: PartLinkOptions) {
    this.#options = options;
    const owner = serve(partOwner.protocol, {
      ask: ({ call, question }) => {
        const context = this.#calls.get(call);
        if (!context) throw new Refusal("not-found", "That call has ended.");
        context.asking(true);
        return context.ask(question, options.asker).finally(() => context.asking(false));
      },
      published: ({ path, event, state }) => this.relays.published(path, event, state),
    });
    const linked = pair(channel, {
      directory: (path) => (path === partOwner.path ? owner : options.directory(path)),
      failed: options.logError,
      closed: () => {
        clearTimeout(this.#watchdog);
        this.relays.end();
        options.closed();
      },
    });
    this.peer = {
      send: (to, type, payload) => linked.send(to, type, payload),
      watch: (to) => linked.watch(to),
      ask: (to, type, payload, id) => this.#watched(linked, linked.ask(to, type, payload, id)),
    };
    this.relays = new Relays(this.peer);
  }

  /** The time that the user takes to answer a question does not count toward `deadlineMs`. */
  async within<Result>(
    call: ThreadCall,
    context: CallContext,
    work: () => Promise<Result>,
    deadlineMs?: number,
  ): Promise<Result> {
    const cutOff = Promise.withResolvers<never>();
    let timer: NodeJS.Timeout | undefined;
    const asking = (open: boolean): void => {
      clearTimeout(timer);
      if (!open && deadlineMs && this.#calls.has(call.id))
        timer = setTimeout(
          () => cutOff.reject(new Error(`It did not respond within ${deadlineMs / 1000} seconds.`)),
          deadlineMs,
        );
    };
    const cancel = (): void => {
      this.peer.send(part, "cancel", { call: call.id });
      cutOff.reject(new Error("The turn was stopped."));
    };
    context.signal.throwIfAborted();
    this.#calls.set(call.id, { ...context, asking });
    context.signal.addEventListener("abort", cancel);
    asking(false);
    try {
      return await Promise.race([work(), cutOff.promise]);
    } finally {
      clearTimeout(timer);
      this.#calls.delete(call.id);
      context.signal.removeEventListener("abort", cancel);
    }
  }

  async #watched<Reply>(linked: Peer, asked: Promise<Reply>): Promise<Reply> {
    let missed = 0;
    const check = (): void => {
      // It takes two missed pings, so that a computer waking from sleep is not mistaken for a kit that hangs.
      if (missed++ >= 2) return this.#options.hung();
      linked
        .ask(part, "ping", {})
        .then(() => (missed = 0))
        .catch(Refusal.ignore("disconnected"))
        .catch(this.#options.logError);
      this.#watchdog = setTimeout(check, PING_MS);
    };
    if (this.#waiting++ === 0) {
      this.#watchdog = setTimeout(check, PING_MS);
      this.#options.busy?.(true);
    }
    try {
      return await asked;
    } finally {
      if (--this.#waiting === 0) {
        clearTimeout(this.#watchdog);
        this.#options.busy?.(false);
      }
    }
  }
}
