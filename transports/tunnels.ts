import type { Channel, ChannelListener } from "./channel.ts";

/** Without `packet`, the tunnel has closed. */
export interface TunnelMessage {
  readonly tunnel: string;
  readonly packet?: Uint8Array<ArrayBuffer>;
}

/** Channels inside the events of one link. They end with that link. */
export class Tunnels {
  readonly #listeners = new Map<string, ChannelListener>();
  readonly #post: (message: TunnelMessage) => void;

  constructor(post: (message: TunnelMessage) => void) {
    this.#post = post;
  }

  open(tunnel: string): Channel {
    const close = (): void => {
      if (this.#end(tunnel)) this.#post({ tunnel });
    };
    return {
      listen: (listener) => void this.#listeners.set(tunnel, listener),
      send: (packet, written) => {
        if (!this.#listeners.has(tunnel)) return;
        try {
          this.#post({ tunnel, packet: packet as Uint8Array<ArrayBuffer> });
          queueMicrotask(written);
        } catch {
          // A packet at the size limit leaves no room for the event that would carry it.
          close();
        }
      },
      close,
    };
  }

  receive({ tunnel, packet }: TunnelMessage): void {
    if (packet) this.#listeners.get(tunnel)?.received(packet);
    else this.#end(tunnel);
  }

  endAll(): void {
    for (const tunnel of this.#listeners.keys()) this.#end(tunnel);
  }

  #end(tunnel: string): boolean {
    const listener = this.#listeners.get(tunnel);
    queueMicrotask(() => listener?.closed());
    return this.#listeners.delete(tunnel);
  }
}
