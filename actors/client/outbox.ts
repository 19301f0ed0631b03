import type { Actor, AnyActor } from "xstate";
import type { DeviceStorage } from "../../machines/client/device/device-storage.ts";
import { statusOf } from "../../machines/client/link/connection.ts";
import { deliveryMachine, LATE_AFTER_MS } from "../../machines/client/outbox/delivery.ts";
import {
  dueIn,
  isNotSent,
  isPrompt,
  type Outbox,
  type OutboxEvent,
  type OutboxItem,
  type OutboxState,
  type Outgoing,
  placeAmong,
  stateOn,
} from "../../machines/client/outbox/outbox.ts";
import { isOutboxKey, OutboxRecords } from "../../machines/client/outbox/records.ts";
import { type Readable, Store } from "../../machines/client/store.ts";
import { createActorWith, type EffectsOf } from "../../machines/effects.ts";
import type { Peer } from "../../machines/protocol/actor.ts";
import type { Clock } from "../../machines/protocol/clock.ts";
import { type Attachment, titleOf } from "../../machines/protocol/prompt.ts";
import { peerOn } from "../../machines/protocol/remote-hosts.ts";
import { threads } from "../../machines/protocol/threads.ts";
import { roundTrip } from "./command-guard.ts";
import type { Connection } from "./connection.ts";
import { deliverTo } from "./delivery.ts";

const SIGNED_OUT = "This device was signed out before it could be sent.";
const TOO_LATE = "It had already reached the agent.";
/** A longer text may keep a slow link too busy to answer a ping in time. */
const QUICK_TO_SEND = 50_000;

export interface OutboxOptions {
  /** The whole device's storage, including what it keeps for remote hosts. */
  readonly storage: DeviceStorage;
  readonly connection: Connection;
  readonly clock: Clock;
  /** The id by which the host last welcomed this device. */
  readonly device: Readable<string | undefined>;
  /** The host that the page shows, which new items are for. */
  readonly hostId?: string;
  readonly upload: (attachments: readonly Attachment[] | undefined, to: Peer, signal: AbortSignal) => Promise<void>;
  /** Resolves once the page can show a thread that has just been made, so that its prompt is never out of sight. */
  readonly shown: (thread: string) => Promise<unknown>;
  /** Resolves once the commands that this tab has given for that host have left. */
  readonly afterCommands?: (hostId: string | undefined) => Promise<void>;
  readonly inspect?: (path: string, actor: AnyActor) => void;
}

interface Delivery {
  readonly actor: Actor<typeof deliveryMachine>;
  late?: boolean;
}

/** An item starts over when it is cancelled. */
const keyOf = ({ id, cancelled }: Outgoing): string => (cancelled ? `${id}/cancelled` : id);

/** One tab's view of the device's outbox. The storage is the source of truth, so each step reads it first. */
export class DeviceOutbox extends Store<OutboxState> implements Outbox {
  readonly #options: OutboxOptions;
  readonly #records: OutboxRecords;
  readonly #deliveries = new Map<string, Delivery>();
  /** The ids of the items that this tab has written. */
  readonly #own = new Set<string>();
  readonly #closed = new AbortController();
  #online = false;

  constructor(options: OutboxOptions) {
    super({ all: [], here: [], prompts: [] });
    this.#options = options;
    this.#records = new OutboxRecords(options.storage);
    options.storage.onChange((key) => isOutboxKey(key) && this.refresh(), this.#closed.signal);
    options.connection.actor.subscribe(() => this.#followLink());
    this.#followLink();
    this.refresh();
  }

  refresh(): void {
    if (this.#records.read()) this.#changed();
  }

  send(event: OutboxEvent): void {
    this.#records.read();
    const { hostId, clock } = this.#options;
    let written: string | undefined;
    if (event.type === "add") written = this.#add(event.prompt, event.to ? event.to.hostId : hostId);
    else if (event.type === "withdraw") written = this.#cancel({ ...event.prompt, hostId, at: clock.now() });
    else {
      const item = this.#records.get(event.id);
      if (item) written = event.type === "retry" ? this.#retry(item) : this.#discard(item);
    }
    if (written !== undefined) this.#own.add(written);
    this.#changed();
  }

  close(): void {
    this.#closed.abort();
    for (const { actor } of this.#deliveries.values()) actor.stop();
  }

  #add(prompt: Outgoing, hostId: string | undefined): string {
    const { device } = this.#options;
    const earlier = this.#records.sorted().filter((item) => item.hostId === hostId && item.thread === prompt.thread);
    for (const item of earlier)
      if (item.answer && item.answer.question === prompt.answer?.question) this.#records.remove(item);
    const at = placeAmong(earlier, prompt);
    this.#records.put({ ...prompt, at, hostId, device: device.current, untried: true });
    return prompt.id;
  }

  #retry(item: OutboxItem): string | undefined {
    if (item.refusal === undefined || !isPrompt(item)) return undefined;
    // An item that the host may already have keeps its id, so that it cannot run twice.
    const untried = isNotSent(item);
    const id = untried ? crypto.randomUUID() : item.id;
    this.#records.remove(item);
    this.#records.put({
      ...item,
      id,
      untried,
      device: this.#options.device.current,
      refusal: undefined,
      recalled: undefined,
    });
    return id;
  }

  #discard(item: OutboxItem): string | undefined {
    if (isPrompt(item) && !isNotSent(item)) return this.#cancel(item);
    if (!item.cancelled || item.refusal !== undefined) this.#records.remove(item);
    return undefined;
  }

  #cancel({ id, thread, at, hostId, untried, content }: OutboxItem): string {
    this.#records.put({
      id,
      thread,
      at,
      hostId,
      untried,
      content: { text: titleOf(content.text) || "…" },
      cancelled: true,
    });
    return id;
  }

  #followLink(): void {
    const status = statusOf(this.#options.connection.actor.getSnapshot());
    if (status === "signed-out") {
      this.#records.markUnknownDevice();
      this.#changed();
    }
    if (this.#online === (status === "online")) return;
    this.#online = !this.#online;
    for (const { actor } of this.#deliveries.values()) actor.send({ type: this.#online ? "link.up" : "link.down" });
  }

  /** Shows the items, and keeps a delivery running for each that is due. */
  #changed(): void {
    if (this.#closed.signal.aborted) return;
    const { clock, hostId, inspect } = this.#options;
    const items = this.#records.sorted();
    for (const id of this.#own) if (!this.#records.get(id)) this.#own.delete(id);
    const due = new Map(dueIn(items).map((item) => [keyOf(item), item]));
    for (const [key, { actor }] of this.#deliveries) if (!due.has(key) && this.#deliveries.delete(key)) actor.stop();
    const started = [...due].flatMap(([key, item]) => {
      if (this.#deliveries.has(key)) return [];
      const isNew = Math.abs(clock.now() - item.at) < LATE_AFTER_MS;
      const yields = isNew && !this.#own.has(item.id);
      const input = { online: this.#online, cancelled: item.cancelled === true, yields };
      const actor = createActorWith(deliveryMachine, this.#effectsFor(item), { input, clock });
      this.#deliveries.set(key, { actor });
      inspect?.(`outbox/${key}`, actor);
      return actor;
    });
    for (const actor of started) actor.start();
    const all = items.map((item) => (this.#deliveries.get(keyOf(item))?.late ? { ...item, late: true } : item));
    this.set(stateOn(all, hostId));
  }

  /** Whether a prompt is on its way that may keep a slow link busy. */
  get isUploading(): boolean {
    return this.current.all.some(
      ({ content: { text, attachments }, refusal }) =>
        refusal === undefined && (attachments !== undefined || text.length >= QUICK_TO_SEND),
    );
  }

  #effectsFor(item: OutboxItem): EffectsOf<typeof deliveryMachine> {
    const { connection, device, upload, shown, afterCommands } = this.#options;
    const { id, thread, hostId, content } = item;
    const peer = hostId === undefined ? connection.peer : peerOn(connection.peer, hostId);
    /** Does nothing if another tab has settled the item meanwhile. Without `changes`, removes it. */
    const settle = (changes?: Partial<Outgoing>): void => {
      this.#records.read();
      const now = this.#records.get(id);
      if (now && keyOf(now) === keyOf(item) && now.refusal === undefined) {
        if (changes) this.#records.put({ ...now, ...changes });
        else this.#records.remove(now);
      }
      this.#deliveries.delete(keyOf(item));
      this.#changed();
    };
    return {
      deliver: async (_, signal) => {
        // An item sent on a dead link, or queued for an unreachable remote host, can no longer be changed, so the link
        // is tested first. A prompt for the local host skips that round trip.
        if (item.answer || hostId !== undefined) await roundTrip(peer, signal);
        if (afterCommands) await afterCommands(hostId);
        // A new pairing in this tab may have marked it.
        this.refresh();
        const author = this.#records.get(id)?.device;
        if (author !== undefined && author !== device.current) throw new Error(SIGNED_OUT);
        await upload(content.attachments, peer, signal);
        this.refresh();
        signal.throwIfAborted();
        const now = this.#records.get(id);
        if (now?.untried) this.#records.put({ ...now, untried: undefined });
        const delivered = deliverTo(peer, item, signal);
        // This comes second, so that the item leaves before the page is drawn again.
        if (now?.untried) this.#changed();
        await delivered;
        if (item.start && hostId === this.#options.hostId) await shown(thread);
      },
      recall: async (refusal, signal) => {
        if (item.answer) return settle({ refusal });
        const asked = { thread, prompt: id, withdraw: item.cancelled, reason: refusal };
        const fate = await peer.ask(threads, "recall", asked, undefined, signal);
        if (item.cancelled) settle(fate === "accepted" ? { refusal: TOO_LATE } : undefined);
        else settle(fate === "recalled" ? { refusal, recalled: true } : undefined);
      },
      markLate: () => {
        const delivery = this.#deliveries.get(keyOf(item));
        if (delivery) delivery.late = true;
        this.#changed();
        // A link that has died silently would otherwise be trusted for most of a minute.
        if (this.#online && !this.isUploading) connection.actor.send({ type: "returned" });
      },
      // Settling starts the next delivery, whose machine must not be built inside an action of this one.
      forget: () => queueMicrotask(() => settle()),
      giveUp: (refusal) => queueMicrotask(() => settle(item.cancelled && item.untried ? undefined : { refusal })),
    };
  }
}
