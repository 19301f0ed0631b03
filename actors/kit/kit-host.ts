import type { AnyActor } from "xstate";
import type * as z from "zod/mini";
import type { Contribution } from "../../machines/kit/slot.ts";
import type { Peer } from "../../machines/protocol/actor.ts";
import type { Clock } from "../../machines/protocol/clock.ts";
import { services } from "../../machines/protocol/kit-services.ts";
import type { KitJobs } from "./kit-jobs.ts";

/** The kit's own JSON values, in the host's store. They go when the kit is removed. */
export class KitStore {
  readonly #peer: Peer;

  constructor(peer: Peer) {
    this.#peer = peer;
  }

  /** `undefined` also for a value that no longer fits the schema. */
  async read<Value>(key: string, schema: z.ZodMiniType<Value>): Promise<Value | undefined> {
    const text = await this.#peer.ask(services, "stored", { key });
    return text === undefined ? undefined : schema.safeParse(JSON.parse(text)).data;
  }

  /** Returns the values by the rest of their keys after the prefix. */
  async readAll<Value>(prefix: string, schema: z.ZodMiniType<Value>): Promise<Map<string, Value>> {
    const found = new Map<string, Value>();
    for (const [key, text] of await this.#peer.ask(services, "stored-under", { prefix })) {
      const parsed = schema.safeParse(JSON.parse(text));
      if (parsed.success) found.set(key.slice(prefix.length), parsed.data);
    }
    return found;
  }

  /** `undefined` removes it. Resolves once it is on disk. */
  write(key: string, value: unknown): Promise<void> {
    return this.#peer.ask(services, "store", { key, value: JSON.stringify(value) });
  }
}

/** What a host or worker part is given. */
export interface KitHost {
  /** Reaches the host's actors and `services` as far as the kit's permissions go, and its own worker at `worker/<path>`. */
  readonly peer: Peer;
  readonly store: KitStore;
  readonly jobs: KitJobs;
  /** The time and timers, for `createActorWith`. A test can give a machine another clock. */
  readonly clock: Clock;
  /** Gives a handler for a failure that nobody waits for. It writes the message and the error to the host's log. */
  readonly logged: (message: string) => (error: unknown) => undefined;
  /** Lists an XState actor and its child machines in the Inspector. It does nothing in a part that has its own process. */
  readonly inspect: (name: string, actor: AnyActor) => void;
  /** Aborts when the kit stops. End timers and watchers with it. */
  readonly signal: AbortSignal;
}

/** The default export of a host or worker part, which is given a {@link KitHost}. */
export type HostPart = (host: KitHost) => readonly Contribution[] | Promise<readonly Contribution[]>;
