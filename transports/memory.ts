import type { Channel, ChannelListener } from "./channel.ts";

/** Two channels joined in memory. `carry` runs each delivery, in order, whenever it likes. */
export function memoryChannels(carry: (deliver: () => void) => void = queueMicrotask): [Channel, Channel] {
  const listeners: (ChannelListener | undefined)[] = [];
  let open = true;
  const end = (own: number): Channel => ({
    listen: (listener) => void (listeners[own] = listener),
    send(packet, written) {
      if (!open) return;
      carry(() => {
        listeners[1 - own]?.received(packet);
        written();
      });
    },
    close() {
      if (!open) return;
      open = false;
      carry(() => {
        for (const listener of listeners.splice(0)) listener?.closed();
      });
    },
  });
  return [end(0), end(1)];
}
