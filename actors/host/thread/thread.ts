import type { Actor } from "xstate";
import { createActorWith, type EffectsOf, stopTree } from "../../../machines/effects.ts";
import { settledOf } from "../../../machines/host/settled.ts";
import { statusAfter, threadMachine } from "../../../machines/host/thread.ts";
import type { ThreadFacts } from "../../../machines/host/turn.ts";
import { usageOf } from "../../../machines/host/usage.ts";
import { shownStatuses } from "../../../machines/protocol/kit-status.ts";
import type { AccessLevel } from "../../../machines/protocol/prompt.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import type { PromptFate, Settled, ThreadInfo, ThreadRow, Usage } from "../../../machines/protocol/thread.ts";
import { projectOf } from "../../system/worktree-folders.ts";
import { isUnprepared } from "../own-folders.ts";
import type { KitHooks } from "../platform/hooks.ts";
import type { Runtime } from "../runtime.ts";
import { Ledger } from "../store/ledger.ts";
import type { ThreadRecord } from "../store/thread-table.ts";
import type { Child } from "../supervisor.ts";
import { Backend } from "./backend.ts";
import type { ThreadDependencies, ThreadParts } from "./dependencies.ts";
import { LifecycleQueue } from "./lifecycle-queue.ts";
import { RelayedQuestions } from "./relayed-questions.ts";
import { ToolCalls } from "./tool-calls.ts";
import { steeringOf, TurnEffects } from "./turn.ts";
import { unloaded, until } from "./until.ts";
import { UsageMeter } from "./usage-meter.ts";
import { type RuntimeInfo, ThreadViewer } from "./viewer.ts";

/** Timers stand still while a computer sleeps, so the alarm for a limit's reset looks at the wall clock this often. */
const ALARM_CHECK_MS = 30_000;
/** The info is sent whole, so it lists only this many of the latest, and any that still work. */
const LISTED_SUB_AGENTS = 100;
const ROW_REASON_LENGTH = 300;

/** Returns a thread's row from its stored record alone. */
export function rowOf(record: ThreadRecord, kits: KitHooks): ThreadRow {
  const { id, title, cwd, runtime, queued, held, updatedAt, outcome, parent, progress } = record;
  const row = { id, title, cwd, runtime, queued, updatedAt, status: statusAfter(outcome), resetsAt: outcome?.resetsAt };
  const project = projectOf(cwd);
  return {
    ...row,
    ...(held > 0 && { held }),
    ...(progress && { progress }),
    ...(outcome && { lastTurn: { kind: outcome.kind, reason: outcome.reason?.slice(0, ROW_REASON_LENGTH) } }),
    ...(record.statuses && { statuses: shownStatuses(record.statuses, (kit) => kits.isOn?.(kit) ?? true) }),
    ...(project !== cwd && { project }),
    ...(record.addedFolders.length > 0 && { addedFolders: record.addedFolders }),
    ...(parent !== null && { parent }),
  };
}

export interface ThreadOptions {
  readonly id: string;
  readonly deps: ThreadDependencies;
  /** Why the previous host or actor ended, if it may have left work unfinished. */
  readonly cutShort?: string;
  readonly failed: (error: unknown) => void;
}

/** A loaded thread. It gives the thread's actors their effects, and turns commands into their events. */
export class Thread implements Child {
  readonly id: string;
  readonly deps: ThreadDependencies;
  readonly runtime: Runtime;
  readonly ledger: Ledger;
  readonly viewer: ThreadViewer;
  readonly calls: ToolCalls;
  readonly relayed: RelayedQuestions;
  // These two are set when the thread's actor creates its children.
  backend!: Backend;
  lifecycle!: LifecycleQueue;
  readonly #parts: ThreadParts;
  readonly #meter: UsageMeter;
  readonly #actor: Actor<typeof threadMachine>;
  readonly #awaited = new Map<string, PromiseWithResolvers<PromptFate>>();
  readonly #awaitingSettled = new Map<PromiseWithResolvers<Settled>, readonly string[] | undefined>();
  #access: AccessLevel;
  /** The blocked prompt that kits were last told of. */
  #blocked: string | undefined;
  #turnStartedAt: number | undefined;

  constructor({ id, deps, cutShort, failed }: ThreadOptions) {
    this.id = id;
    this.deps = deps;
    const ledger = (this.ledger = new Ledger(deps.database, deps.clock, id, () => this.factsChanged()));
    const record = ledger.record();
    this.#access = record.access;
    const runtime = (this.runtime = deps.runtimes.get(record.runtime));
    const viewer = (this.viewer = new ThreadViewer({
      journal: runtime.journal,
      locator: () => ledger.record().journal,
      causeOf: (prompt) => ledger.causeOf(prompt),
      queue: () => ledger.queue(),
      info: (fromRuntime, asking) => this.#info(fromRuntime, asking),
      infoChanged: () => {
        deps.rowChanged(id);
        this.#answerSettled();
      },
    }));
    this.#parts = { id, deps, runtime, ledger, viewer };
    this.relayed = new RelayedQuestions(viewer);
    this.calls = new ToolCalls(this.#parts, () => this.#actor.getSnapshot().children);
    this.#meter = new UsageMeter(this.#parts);

    const leftOpen = record.turnMark !== null || this.#hasPrompt();
    this.#actor = createActorWith(threadMachine, this.#effects(), {
      input: { facts: this.#facts(), cutShort: leftOpen ? cutShort : undefined },
      clock: deps.clock,
      delays: { idleTimeout: () => deps.settings(ledger.record().cwd)["threads.idleMinutes"] * 60_000 },
    });
    deps.inspect(`threads/${id}`, this.#actor, () => ledger.record().title);
    this.#actor.subscribe({
      next: ({ context }) => {
        if (context.phase === viewer.view.info.phase) return;
        viewer.refresh();
        this.#catchUp();
      },
      error: failed,
    });
    this.lifecycle.actor.subscribe({ next: () => this.#catchUp(), error: failed });
  }

  start(): void {
    this.viewer.refresh();
    this.#meter.update();
    this.#actor.start();
    this.announceBlocked();
  }

  get resting(): boolean {
    return this.#actor.getSnapshot().context.phase === undefined;
  }

  /** Whether the thread can be unloaded without losing anything. */
  get unused(): boolean {
    const alarmIsSet = this.#actor.getSnapshot().matches({ resting: "awaitingReset" });
    const isWorkingSubAgent = this.viewer.view.info.subAgent?.since !== undefined;
    const isWatched = this.viewer.feed.watched || this.#awaitingSettled.size > 0;
    const isWanted = isWatched || isWorkingSubAgent || !this.relayed.empty || this.#hasPrompt() || this.#blocked;
    return this.resting && !alarmIsSet && this.backend.closed && this.lifecycle.idle && !isWanted;
  }

  /** Call it after any write to this thread's rows. */
  factsChanged(): void {
    if (this.#actor.getSnapshot().status !== "active") return;
    this.#actor.send({ type: "facts-changed", facts: this.#facts(), steering: steeringOf(this.#parts) });
    this.viewer.refresh();
    const { access, cwd } = this.viewer.view.info;
    if (access !== this.#access) this.deps.kits.notifyObservers({ type: "access-changed", thread: this.id }, cwd);
    this.#access = access;
    if (this.ledger.blocked()?.prompt !== this.#blocked) this.announceBlocked();
    for (const [prompt, waiting] of this.#awaited) {
      const fate = this.#fateOf(prompt);
      if (fate && this.#awaited.delete(prompt)) waiting.resolve(fate);
    }
  }

  announceBlocked(): void {
    const prompt = (this.#blocked = this.ledger.blocked()?.prompt);
    if (prompt !== undefined)
      this.deps.kits.notifyObservers({ type: "prompt-blocked", thread: this.id, prompt }, this.ledger.record().cwd);
  }

  /** The journal or the thread's row was changed from outside. */
  changedOutside({ force = false } = {}): void {
    if (force) this.viewer.reread();
    else this.#catchUp();
    this.#meter.update();
    this.factsChanged();
  }

  awaitPrompt(prompt: string): PromptFate | Promise<PromptFate> {
    const fate = this.#fateOf(prompt);
    if (fate) return fate;
    const waiting = this.#awaited.get(prompt) ?? Promise.withResolvers<PromptFate>();
    this.#awaited.set(prompt, waiting);
    return waiting.promise;
  }

  awaitSettled(except?: readonly string[]): Promise<Settled> {
    const waiting = Promise.withResolvers<Settled>();
    this.#awaitingSettled.set(waiting, except);
    this.#answerSettled();
    return waiting.promise;
  }

  /** Adds a line from Tau to the transcript, unless that ends with the same line already. */
  addNotice(text: string): Promise<void> {
    return this.lifecycle.run("notice", async () => {
      if (!this.resting) throw new Refusal("busy", "The thread is working.");
      if (this.viewer.view.items.at(-1)?.text === text) return;
      await this.backend.close();
      this.runtime.journal.addNotice(this.ledger.record().journal, text);
      this.changedOutside({ force: true });
    });
  }

  async countUsage(): Promise<Usage | undefined> {
    await this.#meter.now();
    return this.viewer.view.info.usage;
  }

  /** Resolves once the turn is over. */
  async stopTurn(): Promise<void> {
    if (this.resting && this.ledger.blocked()) this.ledger.holdBlocked();
    const queued = this.ledger.queue().map(({ id }) => id);
    try {
      if (!this.resting) this.ledger.noteStop(queued);
    } catch (error) {
      this.deps.logError("A stop could not be stored", error);
    }
    this.#actor.send({ type: "stop", queued });
    await until(this.id, this.#actor, ({ context }) => !context.stopping);
  }

  async stop(): Promise<void> {
    this.#actor.send({ type: "shut-down" });
    await this.backend.close();
  }

  dispose(): void {
    const gone = unloaded(this.id);
    stopTree(this.#actor);
    this.calls.dispose();
    this.relayed.dispose();
    this.#meter.dispose();
    void this.backend.kill();
    for (const waiting of [...this.#awaited.values(), ...this.#awaitingSettled.keys()]) waiting.reject(gone);
    this.viewer.feed.end(gone);
  }

  #effects(): EffectsOf<typeof threadMachine> {
    const { id: thread, deps, ledger, viewer } = this.#parts;
    return {
      lifecycle: (_, actor) => {
        this.lifecycle = new LifecycleQueue(thread, actor);
        return {};
      },
      backend: (_, actor) => (this.backend = new Backend(actor, this.#parts, this.calls, this.#meter)).effects,
      turn: ({ cutShort }) => {
        this.#turnStartedAt = cutShort === undefined ? deps.clock.now() : undefined;
        return new TurnEffects(this.#parts, () => this.backend.reportOutsideWrites());
      },
      cancelCalls: () => this.calls.cancel(),
      forgetRuntime: () => {
        this.calls.runtimeClosed();
        viewer.runtimeClosed();
        deps.kits.notifyObservers({ type: "runtime-closed", thread }, ledger.record().cwd);
      },
      resetAlarm(send) {
        const resetsAt = ledger.record().outcome?.resetsAt ?? 0;
        const check = (): void => {
          const left = resetsAt - deps.clock.now();
          timer = deps.clock.setTimeout(check, left > 0 ? Math.min(left, ALARM_CHECK_MS) : ALARM_CHECK_MS);
          if (left <= 0) send({ type: "reset-reached" });
        };
        let timer = deps.clock.setTimeout(check, 0);
        return () => deps.clock.clearTimeout(timer);
      },
      resume() {
        try {
          ledger.resume(crypto.randomUUID(), undefined, { unattended: true });
        } catch (error) {
          // The alarm fires again.
          deps.logError("The store could not be written", error);
        }
      },
    };
  }

  /** A prompt that its kit cannot unblock waits for the user, as a held one does. */
  #fateOf(prompt: string): PromptFate | undefined {
    const { info } = this.viewer.view;
    const stuck = info.blocked && settledOf(info);
    return this.ledger.fateOf(prompt) ?? (stuck && { kind: "held", reason: stuck.reason });
  }

  #answerSettled(): void {
    for (const [waiting, except] of this.#awaitingSettled) {
      const settled = settledOf(this.viewer.view.info, except);
      if (settled && this.#awaitingSettled.delete(waiting)) waiting.resolve(settled);
    }
  }

  /** Shows what another program has written. While Tau itself may be writing, that waits. */
  #catchUp(): void {
    if (this.resting && this.lifecycle.idle) this.viewer.catchUp();
  }

  #facts(): ThreadFacts {
    const record = this.ledger.record();
    const { outcome, resumeAtReset } = record;
    return { waiting: this.#hasPrompt() && !this.deps.jobs.holds(record), outcome, resumeAtReset };
  }

  #hasPrompt(): boolean {
    return this.ledger.nextPrompt() !== undefined && this.ledger.record().trashedAt === null;
  }

  #info(fromRuntime: RuntimeInfo, asking: boolean): ThreadInfo {
    const record = this.ledger.record();
    const { subAgents, subAgent } = this.runtime.journal.subAgents?.(record.journal) ?? {};
    // A runtime's own sub-agent works inside its parent's turn.
    const phase = subAgent?.since === undefined ? this.#actor.getSnapshot().context.phase : "working";
    const shown = phase ? { ...record, outcome: undefined } : record;
    const row = rowOf(shown, this.deps.kits);
    const { tally } = this.#meter;
    const opener = this.ledger.queue().find(({ id }) => id === record.turnPrompt);
    return {
      ...row,
      ...fromRuntime,
      ...(subAgent && { subAgent, model: subAgent.model }),
      subAgents: subAgents?.filter(
        ({ since }, at) => since !== undefined || at >= subAgents.length - LISTED_SUB_AGENTS,
      ),
      status: asking || subAgent?.status === "asking" ? "waiting" : phase ? "running" : row.status,
      phase,
      mode: fromRuntime.mode ?? tally?.mode,
      todos: tally?.todos,
      usage:
        tally &&
        usageOf(tally, this.deps.settings(record.cwd).modelPrices, (model) =>
          this.deps.isCovered(record.runtime, model),
        ),
      startedAt: phase && (subAgent?.since ?? this.#turnStartedAt),
      turnPrompt: record.turnPrompt ?? undefined,
      background: opener?.background || opener?.cause !== undefined || undefined,
      blocked: this.ledger.blocked(),
      outcome: shown.outcome,
      resumable: record.unfinished || record.queued > 0,
      resumeAtReset: record.resumeAtReset,
      access: record.access,
      unprepared: [record.cwd, ...record.addedFolders].some((folder) => isUnprepared(this.deps, folder)) || undefined,
      ...(row.addedFolders && { addedProjects: row.addedFolders.map(projectOf) }),
      folderMissing: !this.deps.isFolder(record.cwd),
      lost: shown.outcome && this.runtime.journal.memory?.isLost(record.journal),
      capabilities: {
        steer: this.runtime.steers,
        compact: this.runtime.compacts ?? true,
        tree: this.runtime.journal.tree !== undefined && !subAgent,
        linear: this.runtime.journal.tree?.linear,
        sideQuestions: this.runtime.answerSideQuestion !== undefined && !subAgent,
      },
    };
  }
}
