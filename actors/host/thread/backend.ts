import { type Actor, type SnapshotFrom, waitFor } from "xstate";
import { createActorWith, type EffectsOf } from "../../../machines/effects.ts";
import { backendMachine } from "../../../machines/host/backend.ts";
import type { ThreadActorEvent } from "../../../machines/host/thread.ts";
import type { Clock } from "../../../machines/protocol/clock.ts";
import type { Prompt } from "../../../machines/protocol/prompt.ts";
import type { DeliveredPrompt, RuntimeEvent, SessionTarget } from "../../../machines/protocol/runtime.ts";
import type { Runtime, RuntimeSession, SessionListener } from "../runtime.ts";
import type { Owner } from "../sharing.ts";

/** The runtime's events that change what watchers see. */
export type ContentEvent = Exclude<RuntimeEvent, { type: "turn-started" }>;

export interface BackendOptions {
  readonly runtime: Runtime;
  /** The other program that has the session open, if one does. */
  readonly owner: () => Owner | undefined;
  readonly clock: Clock;
  readonly idleMs: () => number;
  readonly target: () => Promise<SessionTarget>;
  readonly tools: Pick<SessionListener, "gate" | "callTool" | "access" | "priority">;
  readonly resolve: (prompt: Prompt) => DeliveredPrompt;
  readonly tell: (event: ThreadActorEvent) => void;
  readonly show: (event: ContentEvent) => void;
}

/** A thread's runtime, whether or not its process is there right now. */
export class Backend {
  readonly actor: Actor<typeof backendMachine>;
  readonly #owner: BackendOptions["owner"];
  #session: RuntimeSession | undefined;
  /** The program that owns the session, if that is not Tau. */
  #joined: Owner | undefined;

  constructor({ runtime, owner, clock, idleMs, target, tools, resolve, tell, show }: BackendOptions) {
    this.#owner = owner;
    const report = (event: RuntimeEvent): void => {
      if (event.type === "turn-started") this.actor.send({ type: "turn.started", turn: event.turn });
      else show(event);
      if (event.type === "question-asked") this.actor.send({ type: "question.asked" });
      if (event.type === "question-closed") this.actor.send({ type: "question.closed" });
      if (event.type === "turn-ended") this.actor.send({ ...event, type: "turn.ended" });
    };
    const effects: EffectsOf<typeof backendMachine> = {
      launch: () => {
        this.#session = (this.#joined ?? runtime).launch({
          ...tools,
          report,
          died: (reason) => this.actor.send({ type: "process.died", reason }),
        });
      },
      prepare: async () => this.#session?.prepare(await target()),
      run: (prompt) => this.#session?.run(resolve(prompt)),
      steer: ({ turn, prompt }) => this.#session?.steer(turn, resolve(prompt)),
      interrupt: () => this.#session?.stop(),
      close: async () => this.#session?.close(),
      kill: () => this.#kill(),
      reportStarted: () => tell({ type: "runtime.started" }),
      reportEnded: (outcome) => tell({ type: "runtime.ended", outcome }),
      reportGone: (reason) => tell({ type: "runtime.gone", reason }),
    };
    this.actor = createActorWith(backendMachine, effects, { delays: { idleTimeout: idleMs }, clock });
  }

  /** The session, unless it is ending or gone. */
  get session(): RuntimeSession | undefined {
    return this.actor.getSnapshot().matches("alive") ? this.#session : undefined;
  }

  get idle(): boolean {
    return this.actor.getSnapshot().matches({ alive: "idle" });
  }

  get busy(): boolean {
    return this.actor.getSnapshot().matches({ alive: "busy" });
  }

  get closed(): boolean {
    return this.actor.getSnapshot().matches("closed");
  }

  /** Makes the runtime ready for a prompt, or throws why it is not. */
  async open(signal: AbortSignal): Promise<void> {
    this.#giveWayTo(this.#owner());
    await this.#until((snapshot) => snapshot.can({ type: "open" }));
    signal.throwIfAborted();
    if (this.closed) this.#joined = this.#owner();
    this.actor.send({ type: "open" });
    const outcome = await this.#until((snapshot) => snapshot.matches({ alive: "ready" }) || snapshot.matches("closed"));
    if (!outcome.matches("closed")) return;
    if (this.#joined === this.#owner()) throw new Error(outcome.context.reason);
    // The session's owner changed meanwhile.
    return this.open(signal);
  }

  /** Yields the session to its owner, and follows the owner's turns while it works, or at all times with `always`. */
  followOwner({ always = false } = {}): void {
    const owner = this.#owner();
    this.#giveWayTo(owner);
    if (!this.closed || !owner || !(always || owner.working)) return;
    this.#joined = owner;
    this.actor.send({ type: "join" });
  }

  /** Resolves once nothing of the runtime can write any more. */
  async close(): Promise<void> {
    this.actor.send({ type: "close" });
    await this.#until((snapshot) => snapshot.matches("closed"));
  }

  dispose(): void {
    this.actor.stop();
    void this.#kill();
  }

  /** The runtime is killed rather than closed, since it might write to the session as it shuts down. */
  #giveWayTo(owner: Owner | undefined): void {
    if (owner && owner !== this.#joined && this.session)
      this.actor.send({ type: "process.died", reason: "The session was opened in a terminal." });
  }

  #until(
    holds: (snapshot: SnapshotFrom<typeof backendMachine>) => boolean,
  ): Promise<SnapshotFrom<typeof backendMachine>> {
    return waitFor(this.actor, holds);
  }

  async #kill(): Promise<void> {
    const session = this.#session;
    this.#session = undefined;
    await session?.kill();
  }
}
