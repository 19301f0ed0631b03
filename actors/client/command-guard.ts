// A command that has left on a dead link cannot be taken back. So it leaves only after a round trip has shown that the
// link works. Until then it can fail for good, and from then on it is shown as pending whenever the link is slow.
import { LATE_AFTER_MS } from "../../machines/client/outbox/delivery.ts";
import { Store } from "../../machines/client/store.ts";
import type { Peer } from "../../machines/protocol/actor.ts";
import type { Clock } from "../../machines/protocol/clock.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { peerOn, splitRelayed } from "../../machines/protocol/remote-hosts.ts";
import { threadProtocol } from "../../machines/protocol/thread.ts";
import { threads } from "../../machines/protocol/threads.ts";
import type { Connection } from "./connection.ts";

const GIVE_UP_AFTER_MS = 5000;

/** These carry what the user wrote, which a refusal would lose. They wait for the link, and are shown as pending. */
const WAIT_FOR_LINK = new Set<unknown>([
  threadProtocol.messages.prompt,
  threadProtocol.messages.answer,
  threads.protocol.messages.start,
]);

/** Resolves once the host behind `peer` has answered. */
export function roundTrip(peer: Peer, signal: AbortSignal): Promise<unknown> {
  return peer.ask(threads, "rows", { ids: [] }, undefined, signal);
}

/** Sees to it that each command of a page is either shown as pending, or fails and never runs. */
export class CommandGuard {
  /** How many commands are waiting for a host that does not answer. */
  readonly waiting = new Store(0);
  /** The connection's peer, with each command guarded. Other asks wait for the link as usual. */
  readonly peer: Peer;
  /** Whether the link may be too busy to answer a ping in time. Dialling again would then restart its upload. */
  isUploading = (): boolean => false;
  /** The commands that still wait for their round trip. */
  readonly #unsent = new Set<{ hostId: string | undefined; left: Promise<void> }>();
  readonly #connection: Connection;
  readonly #clock: Clock;

  constructor(connection: Connection, clock: Clock) {
    const { peer } = connection;
    this.#connection = connection;
    this.#clock = clock;
    this.peer = {
      send: (to, type, payload) => peer.send(to, type, payload),
      watch: (to) => peer.watch(to),
      ask: (to, type, payload, id, signal) => {
        const [message, hostId] = [to.protocol.messages[type], splitRelayed(to.path)?.hostId];
        const ask = (): ReturnType<typeof peer.ask<typeof to.protocol, typeof type>> =>
          peer.ask(to, type, payload, id, signal);
        if (!message?.once) return ask();
        if (!WAIT_FOR_LINK.has(message)) return this.run(hostId, ask);
        return this.#whilePending(hostId, () => this.afterCommands(hostId).then(ask));
      },
    };
  }

  /** Resolves once the commands given so far for that host have left or failed. A prompt must not overtake them. */
  async afterCommands(hostId: string | undefined): Promise<void> {
    await Promise.all([...this.#unsent].filter((command) => command.hostId === hostId).map(({ left }) => left));
  }

  /** Starts `work` once that remote host, or else the local one, has answered. If it does not, `work` never starts. */
  async run<Result>(hostId: string | undefined, work: () => Promise<Result>): Promise<Result> {
    const { promise: left, resolve: leave } = Promise.withResolvers<void>();
    const command = { hostId, left };
    this.#unsent.add(command);
    try {
      await this.#requireLink(hostId);
    } finally {
      this.#unsent.delete(command);
      // Whatever waits for this goes on only after `work` has been called below.
      leave();
    }
    return this.#whilePending(hostId, work);
  }

  async #requireLink(hostId: string | undefined): Promise<void> {
    const { actor } = this.#connection;
    const failed = new AbortController();
    const fail = (): void => {
      const who = hostId === undefined ? "Tau" : "that machine";
      const text =
        this.isUploading() && actor.getSnapshot().matches({ linked: "online" })
          ? "The connection is busy with an upload, so this was not done. Try again once that has ended."
          : `There is no connection to ${who}, so this was not done. Try again once it is back.`;
      failed.abort(new Refusal("disconnected", text));
    };
    // This dials at once, or tests a link that seems to be up.
    const testLink = (): void => actor.send({ type: "returned" });
    const isDown = (): boolean => !actor.getSnapshot().matches("linked");
    // A link that is known to be down gets one attempt. One that is merely slow gets the whole time.
    const wasDown = isDown();
    if (wasDown) testLink();
    if (isDown()) fail();
    const following = actor.subscribe(() => wasDown && isDown() && fail());
    const timers = [
      this.#clock.setTimeout(() => this.isUploading() || testLink(), LATE_AFTER_MS),
      this.#clock.setTimeout(fail, GIVE_UP_AFTER_MS),
    ];
    try {
      await this.#probe(hostId, failed.signal);
    } finally {
      following.unsubscribe();
      for (const timer of timers) this.#clock.clearTimeout(timer);
    }
  }

  /** A command may rightly take minutes, so only further round trips can tell whether its link has died. */
  async #whilePending<Result>(hostId: string | undefined, work: () => Promise<Result>): Promise<Result> {
    const ended = new AbortController();
    const probeLater = (): void => {
      if (!ended.signal.aborted) timer = this.#clock.setTimeout(probe, LATE_AFTER_MS);
    };
    // The command reports its own failure.
    const probe = (): void => void this.#probe(hostId, ended.signal).then(probeLater, probeLater);
    let timer: unknown;
    probeLater();
    try {
      return await work();
    } finally {
      ended.abort();
      this.#clock.clearTimeout(timer);
    }
  }

  async #probe(hostId: string | undefined, signal: AbortSignal): Promise<void> {
    const { peer } = this.#connection;
    let isLate = false;
    const timer = this.#clock.setTimeout(() => {
      isLate = true;
      this.waiting.set(this.waiting.current + 1);
    }, LATE_AFTER_MS);
    try {
      await roundTrip(hostId === undefined ? peer : peerOn(peer, hostId), signal);
    } finally {
      this.#clock.clearTimeout(timer);
      if (isLate) this.waiting.set(this.waiting.current - 1);
    }
  }
}
