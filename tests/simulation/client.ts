import { connect, type Connection } from "../../actors/client/connection.ts";
import { createOutboxActor, deliverTo } from "../../actors/client/outbox.ts";
import type { Outgoing } from "../../machines/client/outbox.ts";
import { ThreadViews } from "../../machines/client/thread-views.ts";
import type { Clock } from "../../machines/protocol/clock.ts";
import { threads } from "../../machines/protocol/threads.ts";
import type { Channel } from "../../transports/channel.ts";

/** One load of the page: the real connection, outbox and watches. `kept` is its device's storage. */
export class SimulatedClient {
  readonly connection: Connection;
  readonly outbox: ReturnType<typeof createOutboxActor>;
  readonly views: ThreadViews;
  readonly list;
  readonly kept: Map<string, Outgoing>;

  constructor(
    dial: () => Channel,
    clock: Clock,
    kept: Map<string, Outgoing>,
    acknowledged: (prompt: Outgoing) => void,
  ) {
    this.kept = kept;
    this.connection = connect({ dial, clock, credential: () => ({ token: "t".repeat(32) }) });
    const { peer } = this.connection;
    this.views = new ThreadViews(peer, () => true);
    this.list = peer.watch(threads);
    const effects = {
      keep: (prompt: Outgoing) => kept.set(prompt.id, prompt),
      forget: (id: string) => kept.delete(id),
      deliver: (prompt: Outgoing) => deliverTo(peer, prompt).then(() => acknowledged(prompt)),
    };
    this.outbox = createOutboxActor(effects, [...kept.values()]).start();
  }

  retryRefused(): void {
    for (const { id, refusal } of this.outbox.getSnapshot().context.prompts)
      if (refusal) this.outbox.send({ type: "retry", id });
  }

  close(): void {
    this.outbox.stop();
    this.connection.actor.stop();
  }
}
