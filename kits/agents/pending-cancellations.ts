import { peerOn, threadAt } from "tau/kit";
import type { Peer } from "../common/api.ts";
import type { KitHost } from "../common/host-api.ts";
import { unlessGone, unlessGoneOrAway } from "./place.ts";
import { PENDING_STOPS, type Store } from "./records.ts";

export interface CancellationDependencies {
  readonly peer: Peer;
  readonly store: Store;
  readonly logged: KitHost["logged"];
  noteOpenWork(): Promise<void>;
}

/** Stops that have not reached their remote host yet. They outlive the agent's task, its record and this process. */
export class PendingCancellations {
  readonly #deps: CancellationDependencies;
  readonly #changed: () => void;
  readonly #owed = new Map<string, { hostId: string; sending?: Promise<void> }>();

  constructor(deps: CancellationDependencies, changed: () => void) {
    this.#deps = deps;
    this.#changed = changed;
  }

  get children(): string[] {
    return [...this.#owed.keys()];
  }

  has(child: string): boolean {
    return this.#owed.has(child);
  }

  /** It is sent `after` whatever is on its way to the child, which could otherwise start it anew. */
  async add(child: string, hostId: string, after?: Promise<unknown>): Promise<void> {
    this.#owed.set(child, { hostId });
    // If it cannot be stored, it still holds for as long as this host runs.
    await this.#deps
      .noteOpenWork()
      .then(() => this.#deps.store.write(PENDING_STOPS + child, hostId))
      .catch(this.#deps.logged("A pending stop could not be stored"));
    this.settle(child, after)
      .catch(unlessGoneOrAway)
      .catch(this.#deps.logged("A sub-agent on another machine could not be stopped"));
  }

  /** Resolves once no stop is pending for the child. A stop that the remote host refuses stays pending. */
  async settle(child: string, after?: Promise<unknown>): Promise<void> {
    const owed = this.#owed.get(child);
    if (owed) await (owed.sending ??= this.#send(child, owed.hostId, after).finally(() => delete owed.sending));
  }

  async #send(child: string, hostId: string, after?: Promise<unknown>): Promise<void> {
    await Promise.allSettled([after]);
    await peerOn(this.#deps.peer, hostId).ask(threadAt(child), "stop", {}).catch(unlessGone);
    await this.#deps.store.write(PENDING_STOPS + child, undefined);
    this.#owed.delete(child);
    this.#changed();
  }
}
