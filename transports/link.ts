import { type Frame, frame as frameSchema } from "../machines/protocol/frames.ts";
import { messageOf, Refusal } from "../machines/protocol/refusal.ts";
import type { Channel } from "./channel.ts";
import { decode, encode, LIMITS, type Limits } from "./codec.ts";

const PACKET_BYTES = 64 * 1024;
/** With this many bytes unsent, watchers get no more events until the link has drained. */
const CONGESTED_BYTES = 1024 * 1024;
/** With this many bytes unsent, the peer is sending requests without reading the replies. */
const ABANDONED_BYTES = 2 * LIMITS.bytes;

export interface LinkListener {
  received(frame: Frame): void;
  /** `fault` says what the peer did wrong, if that is why. */
  closed(fault?: string): void;
}

/** Carries frames over a channel. Incoming frames are validated, and outgoing ones are batched per tick. */
export class Link {
  /** The limits on what the peer may send. */
  limits: Limits = LIMITS;
  readonly #channel: Channel;
  readonly #listener: LinkListener;
  #batch: Uint8Array[] = [];
  #batchBytes = 0;
  #unwrittenBytes = 0;
  #onDrained: (() => void)[] = [];
  #releasing = false;
  #open = true;

  constructor(channel: Channel, listener: LinkListener) {
    this.#channel = channel;
    this.#listener = listener;
    channel.listen({ received: (packet) => this.#receive(packet), closed: () => this.close() });
  }

  get congested(): boolean {
    return this.#unwrittenBytes > CONGESTED_BYTES;
  }

  whenDrained(run: () => void): void {
    this.#onDrained.push(run);
  }

  /** Throws a refusal for a frame past the limits. */
  post(frame: Frame): void {
    if (!this.#open) return;
    this.hold(encode(frame));
    this.release();
  }

  /** Queues one encoded frame, given in pieces. It is sent with the next `release` or `post`, which keeps the order. */
  hold(...pieces: Uint8Array[]): void {
    if (!this.#open) return;
    if (this.#unwrittenBytes > ABANDONED_BYTES) return this.close("The peer stopped reading.");
    let length = 0;
    for (const piece of pieces) length += piece.length;
    if (this.#batchBytes + length > PACKET_BYTES) this.#flush();
    this.#batch.push(...pieces);
    this.#batchBytes += length;
    this.#unwrittenBytes += length;
  }

  /** Sends what is held, at the end of this tick. */
  release(): void {
    if (this.#releasing) return;
    this.#releasing = true;
    queueMicrotask(() => {
      this.#releasing = false;
      this.#flush();
    });
  }

  close(fault?: string): void {
    if (!this.#open) return;
    this.#open = false;
    this.#flush();
    this.#channel.close();
    this.#listener.closed(fault);
  }

  #flush(): void {
    if (this.#batch.length === 0) return;
    const packet = new Uint8Array(this.#batchBytes);
    let at = 0;
    for (const bytes of this.#batch) {
      packet.set(bytes, at);
      at += bytes.length;
    }
    this.#batch = [];
    this.#batchBytes = 0;
    this.#channel.send(packet, () => {
      this.#unwrittenBytes -= at;
      if (this.#unwrittenBytes === 0 && this.#open) for (const run of this.#onDrained.splice(0)) run();
    });
  }

  #receive(packet: Uint8Array): void {
    try {
      const frames = decode(packet, this.limits).map((value) => Refusal.unlessValid(frameSchema, value, "frame"));
      for (const frame of frames) if (this.#open) this.#listener.received(frame);
    } catch (error) {
      this.close(messageOf(error));
    }
  }
}
