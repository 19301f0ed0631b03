import type { Channel } from "./channel.ts";

/** A WebSocket in a browser. */
export function dialFromBrowser(url: string): Channel {
  const socket = new WebSocket(url);
  socket.binaryType = "arraybuffer";
  return {
    listen(listener) {
      socket.addEventListener("message", (event: MessageEvent<ArrayBuffer>) =>
        listener.received(new Uint8Array(event.data)),
      );
      socket.addEventListener("close", () => listener.closed());
    },
    send(packet, written) {
      // A browser does not say when a packet has left, and a page serves no feed that would need to know.
      const write = (): void => {
        socket.send(packet as Uint8Array<ArrayBuffer>);
        queueMicrotask(written);
      };
      if (socket.readyState === WebSocket.CONNECTING) socket.addEventListener("open", write);
      else if (socket.readyState === WebSocket.OPEN) write();
    },
    close: () => socket.close(),
  };
}
