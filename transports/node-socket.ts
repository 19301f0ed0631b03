import { WebSocket } from "ws";
import type { Channel } from "./channel.ts";
import { LIMITS } from "./codec.ts";

export const SOCKET_OPTIONS = { maxPayload: LIMITS.bytes, perMessageDeflate: false };

/** A WebSocket in Node, open or still connecting. */
export function nodeSocketChannel(socket: WebSocket): Channel {
  return {
    listen(listener) {
      socket.on("message", (data: Buffer, binary) => (binary ? listener.received(data) : socket.terminate()));
      socket.on("error", () => socket.terminate());
      socket.on("close", () => listener.closed());
    },
    send(packet, written) {
      const write = (): void => socket.send(packet, () => written());
      if (socket.readyState === WebSocket.CONNECTING) socket.once("open", write);
      else if (socket.readyState === WebSocket.OPEN) write();
    },
    close: () => socket.close(),
  };
}

export function dialFromNode(url: string): Channel {
  return nodeSocketChannel(new WebSocket(url, SOCKET_OPTIONS));
}
