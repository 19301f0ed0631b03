import type { Peer } from "../common/api.ts";
import type { InboxItem } from "../inbox/protocol.ts";
import { ownItems } from "./protocol.ts";

const watchItems = (peer: Peer) => peer.watch(ownItems);

/** Watches this kit's own items, for as long as the inbox is off. */
export class StandIn {
  readonly #peer: Peer;
  readonly #changed: (items: readonly InboxItem[]) => void;
  #watch: ReturnType<typeof watchItems> | undefined;

  constructor(peer: Peer, changed: (items: readonly InboxItem[]) => void) {
    this.#peer = peer;
    this.#changed = changed;
  }

  get items(): readonly InboxItem[] | undefined {
    const now = this.#watch?.current;
    return (now?.status === "ready" && now.state) || undefined;
  }

  turn(on: boolean): void {
    if (!on) {
      this.#watch?.close();
      this.#watch = undefined;
    } else if (!this.#watch) {
      this.#watch = watchItems(this.#peer);
      this.#watch.subscribe(() => this.items && this.#changed(this.items));
    }
  }

  retry(): void {
    this.#watch?.retry();
  }
}
