import { connect, type Connection } from "../../actors/client/connection.ts";
import { DeviceOutbox } from "../../actors/client/outbox.ts";
import { ThreadViews } from "../../machines/client/link/thread-views.ts";
import { Store } from "../../machines/client/store.ts";
import type { Clock } from "../../machines/protocol/clock.ts";
import { threads } from "../../machines/protocol/threads.ts";
import type { Channel } from "../../transports/channel.ts";
import type { SharedStorage } from "../support/shared-storage.ts";

/** One load of the page: the real connection, outbox and watches. `kept` is its device's storage. */
export class SimulatedClient {
  readonly connection: Connection;
  readonly outbox: DeviceOutbox;
  readonly views: ThreadViews;
  readonly list;
  readonly kept: SharedStorage;
  readonly storage: ReturnType<SharedStorage["open"]>;

  constructor(dial: () => Channel, clock: Clock, kept: SharedStorage, token = () => "t".repeat(32)) {
    this.kept = kept;
    this.storage = kept.open();
    const device = new Store<string | undefined>(undefined);
    const { storage } = this;
    const connection = (this.connection = connect({
      dial,
      clock,
      credential: () => ({ token: token() }),
      welcomed: (welcome) => device.set(welcome.device),
    }));
    this.views = new ThreadViews(connection.peer, () => true);
    this.list = connection.peer.watch(threads);
    const done = async (): Promise<void> => {};
    this.outbox = new DeviceOutbox({ storage, connection, clock, device, upload: done, shown: done });
  }

  close(): void {
    this.outbox.close();
    this.storage.close();
    this.connection.actor.stop();
  }
}
