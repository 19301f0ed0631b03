export interface ChannelListener {
  received(packet: Uint8Array): void;
  /** Called once, whichever end closed. Nothing is received after it. */
  closed(): void;
}

/** Carries packets whole and in order. Every transport is one of these. */
export interface Channel {
  /** Call it in the tick in which the channel was made. */
  listen(listener: ChannelListener): void;
  /** Calls `written` once the packet no longer takes up this process's memory. Does nothing once closed. */
  send(packet: Uint8Array, written: () => void): void;
  /** Closes after what was sent before. */
  close(): void;
}
