import { type Frame, frame as frameSchema } from "../machines/protocol/frames.ts";
import { messageOf, parseOrRefuse } from "../machines/protocol/refusal.ts";
import type { Channel } from "./channel.ts";
import { decode, encode, LIMITS, type Limits } from "./codec.ts";

const PACKET_BYTES = 64 * 1024;
/** With this much unwritten, watchers get no more events until the link has drained. */
const CONGESTED_BYTES = 1024 * 1024;
/** With this much unwritten, the peer is asking without reading. */
const ABANDONED_BYTES = 2 * LIMITS.bytes;

export interface LinkListener {
  received(frame: Frame): void;
  /** `fault` says what the peer did wrong, if that is why. */
  closed(fault?: string): void;
}

/** Frames over a channel: checked on the way in, batched per tick on the way out. */
export class Link {
  /** What the peer may send. */
  limits: Limits = LIMITS;
  readonly #channel: Channel;
  readonly #listener: LinkListener;
  #batch: Uint8Array[] = [];
  #batchBytes = 0;
  #unwrittenBytes = 0;
  #onDrained: (() => void)[] = [];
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
    if (this.#unwrittenBytes > ABANDONED_BYTES) return this.close("The peer stopped reading.");
    const bytes = encode(frame);
    if (this.#batchBytes + bytes.length > PACKET_BYTES) this.#flush();
    if (this.#batch.push(bytes) === 1) queueMicrotask(() => this.#flush());
    this.#batchBytes += bytes.length;
    this.#unwrittenBytes += bytes.length;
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
      const frames = decode(packet, this.limits).map((value) => parseOrRefuse(frameSchema, value, "frame"));
      for (const frame of frames) if (this.#open) this.#listener.received(frame);
    } catch (error) {
      this.close(messageOf(error));
    }
  }
}
