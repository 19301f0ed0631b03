import { type Actor, type AnyActor, toPromise } from "xstate";
import { createActorWith, type EffectsOf } from "../../machines/effects.ts";
import { type RestartBudget, supervisorMachine } from "../../machines/host/supervisor.ts";
import type { Clock } from "../../machines/protocol/clock.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";

export interface Child {
  /** Stops cleanly. */
  stop(): Promise<unknown>;
  /** Frees everything at once. XState runs no clean-up for an actor that threw, so this must not rely on it. */
  dispose(): void;
}

/** Starts a child. After a failure it is called again, with the child that it replaces. */
export type StartChild<C extends Child> = (failed: (error: unknown) => void, previous?: C) => C;

export interface SupervisorOptions {
  readonly clock: Clock;
  readonly inspect?: (actor: AnyActor) => void;
  readonly childFailed: (id: string, error: unknown) => void;
  readonly escalate: (error: unknown) => void;
}

const BUDGET: RestartBudget = { restarts: 5, withinMs: 60_000 };

/** Holds its children as root actors in a map, so one's failure affects no other and adding one takes constant time. */
export class Supervisor<C extends Child> {
  readonly #children = new Map<string, { child: C; start: StartChild<C> }>();
  readonly #options: SupervisorOptions;
  readonly #actor: Actor<typeof supervisorMachine>;

  constructor(options: SupervisorOptions) {
    this.#options = options;
    const effects: EffectsOf<typeof supervisorMachine> = {
      restartChild: (id) => this.#restart(id),
      escalate: ({ error }) => options.escalate(error),
      stopChildren: () => this.#stopInReverse(),
      abandonChildren: () => this.dispose(),
    };
    this.#actor = createActorWith(supervisorMachine, effects, { input: BUDGET, clock: options.clock });
    options.inspect?.(this.#actor);
    this.#actor.start();
  }

  get supervising(): boolean {
    return this.#actor.getSnapshot().matches("supervising");
  }

  get size(): number {
    return this.#children.size;
  }

  get(id: string): C | undefined {
    return this.#children.get(id)?.child;
  }

  /** Oldest first. */
  all(): C[] {
    return [...this.#children.values()].map(({ child }) => child);
  }

  start(id: string, start: StartChild<C>, previous?: C): C {
    if (!this.supervising) throw new Refusal("failed", "Tau is shutting down.");
    const failed = (error: unknown): void => {
      // This runs later, so that the child's own stack has unwound before it is replaced.
      queueMicrotask(() => this.get(id) === child && this.#fail(id, error));
    };
    const child: C = start(failed, previous);
    this.#children.set(id, { child, start });
    return child;
  }

  remove(id: string): void {
    const child = this.get(id);
    this.#children.delete(id);
    child?.dispose();
  }

  async stop(): Promise<void> {
    if (this.#actor.getSnapshot().status !== "active") return;
    const stopped = toPromise(this.#actor);
    this.#actor.send({ type: "stop" });
    await stopped;
  }

  dispose(): void {
    for (const id of [...this.#children.keys()].toReversed()) this.remove(id);
  }

  #fail(id: string, error: unknown): void {
    this.#options.childFailed(id, error);
    this.#actor.send({ type: "child.failed", id, at: this.#options.clock.now(), error });
  }

  #restart(id: string): void {
    const entry = this.#children.get(id);
    if (!entry) return;
    entry.child.dispose();
    try {
      this.start(id, entry.start, entry.child);
    } catch (error) {
      this.#fail(id, error);
    }
  }

  async #stopInReverse(): Promise<void> {
    for (const [id, { child }] of [...this.#children].toReversed()) {
      await child.stop();
      this.remove(id);
    }
  }
}
