import type { AnyActor } from "xstate";
import type { Inspect } from "../../machines/inspection/actor-tree.ts";
import { Feed } from "../../transports/feed.ts";

/** The clients that are signed in right now, each with the kind that it gave in its hello. */
export class AttachedClients {
  readonly feed = new Feed<string[], string[]>(() => [...this.#claims.values()]);
  readonly #claims = new Map<AnyActor, string>();
  readonly #inspect: Inspect;
  #count = 0;

  constructor(inspect: Inspect) {
    this.#inspect = inspect;
  }

  add(session: AnyActor, claim = "unknown"): void {
    const name = `${claim} ${++this.#count}`;
    this.#inspect(`clients/${this.#count}`, session, () => name);
    this.#claims.set(session, claim);
    this.feed.publish(this.feed.snapshot());
    session.subscribe({ complete: () => this.#claims.delete(session) && this.feed.publish(this.feed.snapshot()) });
  }
}
