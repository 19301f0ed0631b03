import type { MessagePort } from "node:worker_threads";
import type { Channel } from "./channel.ts";

/** Packets over a message port, to or from a worker thread. */
export function portChannel(port: MessagePort): Channel {
  return {
    listen(listener) {
      port.on("message", (packet: Uint8Array) => listener.received(packet));
      port.on("close", () => listener.closed());
    },
    send(packet, written) {
      port.postMessage(packet);
      queueMicrotask(written);
    },
    close: () => port.close(),
  };
}
