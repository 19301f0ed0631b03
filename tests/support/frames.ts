import type { Frame } from "../../machines/protocol/frames.ts";
import type { ChannelListener } from "../../transports/channel.ts";
import { decode, encode } from "../../transports/codec.ts";
import { Link } from "../../transports/link.ts";
import { flush } from "./manual-clock.ts";

/** A real link whose other end is the test. Nothing counts as written before `drain`. */
export function testLink(received: (frame: Frame) => void = () => {}) {
  const packets: Uint8Array[] = [];
  const unwritten: (() => void)[] = [];
  const closings: (string | undefined)[] = [];
  let listener: ChannelListener;
  const link = new Link(
    {
      listen: (given) => (listener = given),
      send: (packet, written) => (packets.push(packet), unwritten.push(written)),
      close: () => closings.push("channel"),
    },
    { received, closed: (fault) => closings.push(fault) },
  );
  const drain = (count = Infinity) => unwritten.splice(0, count).forEach((written) => written());
  return {
    link,
    packets,
    closings,
    drain,
    /** The frames that were sent since the last call. */
    sent: async (): Promise<any[]> => (await flush(), packets.splice(0).flatMap((packet) => decode(packet))),
    arrive: (...values: unknown[]) => listener.received(Buffer.concat(values.map(encode))),
    hangUp: () => listener.closed(),
    /** Leaves so much unwritten that the link is congested. */
    async congest() {
      link.hold(new Uint8Array(1024 * 1024 + 1));
      link.release();
      await flush();
      packets.pop();
    },
  };
}

/** A value that no frame can carry, and is cheap to make. */
export const TOO_DEEP: unknown = JSON.parse("[".repeat(40) + "]".repeat(40));

/** How a promise stands once everything that can settle has: its value, its refusal's code and message, or "pending". */
export function outcomeOf(promise: Promise<unknown>): () => Promise<unknown> {
  let outcome: unknown = "pending";
  promise.then(
    (value) => (outcome = value),
    (error) => (outcome = error.code ? `${error.code}: ${error.message}` : `Error: ${error.message}`),
  );
  return async () => (await flush(), outcome);
}
