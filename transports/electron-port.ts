import type { MessagePortMain } from "electron";
import type { Channel } from "./channel.ts";

interface PortEnd {
  post(message: Uint8Array | null): void;
  start(received: (message: unknown) => void, closed: () => void): void;
  close(): void;
}

/** A port reports its close only to the far end and may drop messages in transit, so `null` is sent last. */
function channelOver(end: PortEnd): Channel {
  let open = true;
  let closed: (() => void) | undefined;
  const finish = (): void => {
    if (!open) return;
    open = false;
    queueMicrotask(() => closed?.());
  };
  const hangUp = (): void => {
    finish();
    end.close();
  };
  return {
    listen(listener) {
      closed = () => listener.closed();
      end.start((message) => (message instanceof Uint8Array ? open && listener.received(message) : hangUp()), finish);
    },
    send(packet, written) {
      if (!open) return;
      // A view is cloned with all of its buffer, which Node shares between sockets.
      end.post(packet.byteLength === packet.buffer.byteLength ? packet : new Uint8Array(packet));
      queueMicrotask(written);
    },
    close() {
      if (open) end.post(null);
      finish();
    },
  };
}

/** The end in the window's process. */
export function mainPortChannel(port: Pick<MessagePortMain, "on" | "start" | "postMessage" | "close">): Channel {
  return channelOver({
    post: (message) => port.postMessage(message),
    close: () => port.close(),
    start(received, closed) {
      port.on("message", ({ data }) => received(data));
      port.on("close", closed);
      port.start();
    },
  });
}

/** The end in the page. */
export function pagePortChannel(port: MessagePort): Channel {
  return channelOver({
    post: (message) => port.postMessage(message),
    close: () => port.close(),
    start(received, closed) {
      port.addEventListener("message", ({ data }) => received(data));
      port.addEventListener("close", closed);
      port.start();
    },
  });
}
