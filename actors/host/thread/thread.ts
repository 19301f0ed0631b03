import { type Actor, waitFor } from "xstate";
import { createActorWith } from "../../../machines/effects.ts";
import { phaseOf, statusAfter, type ThreadFacts, threadMachine } from "../../../machines/host/thread.ts";
import { usageOf } from "../../../machines/host/usage.ts";
import type { AccessLevel } from "../../../machines/protocol/prompt.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import type { PromptFate, ThreadInfo, ThreadRow, Usage } from "../../../machines/protocol/thread.ts";
import { projectOf } from "../../system/worktree-folders.ts";
import { isUnprepared } from "../own-folders.ts";
import { RunPermit } from "../run-slots.ts";
import type { Runtime } from "../runtime.ts";
import { Ledger } from "../store/ledger.ts";
import type { ThreadRecord } from "../store/thread-table.ts";
import type { Child } from "../supervisor.ts";
import { Backend } from "./backend.ts";
import type { ThreadDependencies } from "./dependencies.ts";
import { followOwner } from "./follow-owner.ts";
import { LifecycleQueue } from "./lifecycle-queue.ts";
import { RelayedQuestions } from "./relayed-questions.ts";
import { ToolCalls } from "./tool-calls.ts";
import { TurnHookRunner } from "./turn-hook-runner.ts";
import { type ThreadParts, Turns } from "./turns.ts";
import { UsageMeter } from "./usage-meter.ts";
import { type RuntimeInfo, ThreadViewer } from "./viewer.ts";

/** Returns a thread's row from its stored record alone. */
export function rowOf({ id, title, cwd, runtime, queued, held, updatedAt, outcome, parent }: ThreadRecord): ThreadRow {
  const row = { id, title, cwd, runtime, queued, updatedAt, status: statusAfter(outcome), resetsAt: outcome?.resetsAt };
  const project = projectOf(cwd);
  return { ...row, ...(held > 0 && { held }), ...(project !== cwd && { project }), ...(parent !== null && { parent }) };
}

export interface ThreadOptions {
  readonly id: string;
  readonly deps: ThreadDependencies;
  /** Why the previous host or actor ended, if it may have left work unfinished. */
  readonly cutShort?: string;
  readonly failed: (error: unknown) => void;
}

/** A loaded thread: its three actors, its rows in the store and its feed, wired together. */
export class Thread implements Child, ThreadParts {
  readonly id: string;
  readonly deps: ThreadDependencies;
  readonly runtime: Runtime;
  readonly ledger: Ledger;
  readonly backend: Backend;
  readonly lifecycle = new LifecycleQueue();
  readonly viewer: ThreadViewer;
  readonly hookRunner = new TurnHookRunner(this);
  readonly calls: ToolCalls;
  readonly permit: RunPermit;
  readonly relayed: RelayedQuestions;
  readonly #turns: Turns;
  readonly #meter: UsageMeter;
  readonly #actor: Actor<typeof threadMachine>;
  readonly #awaited = new Map<string, PromiseWithResolvers<PromptFate>>();
  #access: AccessLevel;
  #unfollow: (() => void) | undefined;

  constructor({ id, deps, cutShort, failed }: ThreadOptions) {
    this.id = id;
    this.deps = deps;
    this.ledger = new Ledger(deps.database, deps.clock, id, () => this.factsChanged());
    const record = this.ledger.record();
    this.#access = record.access;
    this.permit = new RunPermit(deps.slots);
    const runtime = (this.runtime = deps.runtimes.get(record.runtime));

    this.viewer = new ThreadViewer({
      journal: runtime.journal,
      locator: () => this.ledger.record().journal,
      queue: () => this.ledger.queue(),
      info: (fromRuntime, asking) => this.#info(fromRuntime, asking),
      infoChanged: () => deps.rowChanged(id),
    });
    this.relayed = new RelayedQuestions(this.viewer);
    this.calls = new ToolCalls(this);
    this.backend = new Backend({
      runtime,
      owner: () => runtime.sharing?.owner(this.ledger.record().journal),
      clock: deps.clock,
      idleMs: () => deps.settings(this.ledger.record().cwd)["threads.idleMinutes"] * 60_000,
      target: async () => {
        const { journal, cwd, access: current } = this.ledger.record();
        const { unattended = false, access = current } = this.ledger.nextPrompt() ?? {};
        const { mcp } = this.calls;
        return { thread: id, journal, cwd, unattended, access, mcp, kitAdditions: await deps.kits.additionsFor(cwd) };
      },
      tools: {
        gate: (request) => (runtime.sandboxed ? this.calls.gateSandboxed(request) : this.calls.gate(request)),
        callTool: (request) => this.calls.call(request),
        access: () => this.ledger.record().access,
        priority: record.priority,
      },
      resolve: (prompt) => ({ ...deps.attachments.resolve(prompt), access: this.ledger.record().access }),
      show: (event) => {
        this.viewer.show(event);
        if (event.type === "journal-reached") this.#meter.update();
        if (event.type === "item-changed" && (event.patch.status ?? "running") !== "running")
          deps.kits.notifyObservers({ type: "tool-ended", thread: id }, record.cwd);
      },
      tell: (event) => {
        if (event.type === "runtime.ended") this.calls.endTurn();
        if (event.type === "runtime.gone") {
          this.calls.runtimeGone();
          this.viewer.runtimeGone();
          deps.kits.notifyObservers({ type: "runtime-closed", thread: id }, record.cwd);
        }
        if (this.#active) this.#actor.send(event);
        if (event.type === "runtime.ended") deps.runtimeWentIdle(id);
      },
    });
    this.#meter = new UsageMeter({
      clock: deps.clock,
      tally: (earlier) => runtime.journal.tally(this.ledger.record().journal, earlier),
      changed: () => this.viewer.refresh(),
      failed(error) {
        // The transcript says so when the journal is missing.
        if ((error as NodeJS.ErrnoException).code !== "ENOENT")
          deps.logError(`The usage of thread ${id} could not be counted`, error);
      },
    });
    this.#turns = new Turns(this);
    const facts = this.#facts();
    const leftOpen = record.turnMark !== null || this.#hasPrompt();
    this.#actor = createActorWith(threadMachine, this.#turns, {
      input: { facts, cutShort: leftOpen ? cutShort : undefined },
      clock: deps.clock,
    });

    deps.inspect(`threads/${id}`, this.#actor, () => this.ledger.record().title);
    deps.inspect(`threads/${id}/backend`, this.backend.actor);
    deps.inspect(`threads/${id}/lifecycle`, this.lifecycle.actor);
    this.lifecycle.actor.subscribe({ error: failed });
    this.backend.actor.subscribe({ error: failed });
    this.#actor.subscribe({ next: () => this.viewer.refresh(), error: failed });
  }

  start(): void {
    this.viewer.refresh();
    this.#meter.update();
    for (const actor of [this.lifecycle.actor, this.backend.actor, this.#actor]) actor.start();
    this.#unfollow = followOwner(this);
  }

  get resting(): boolean {
    return this.#actor.getSnapshot().matches("resting");
  }

  /** Whether the thread can be unloaded without losing anything. */
  get unused(): boolean {
    const alarmIsSet = this.#actor.getSnapshot().matches({ resting: "awaitingReset" });
    const isWanted = this.viewer.feed.watched || !this.relayed.empty || this.#hasPrompt();
    return this.resting && !alarmIsSet && this.backend.closed && this.lifecycle.idle && !isWanted;
  }

  /** Call it after any write to this thread's rows. */
  factsChanged(): void {
    if (!this.#active) return;
    this.#actor.send({ type: "facts.changed", facts: this.#facts() });
    this.viewer.refresh();
    const { access, cwd } = this.viewer.view.info;
    if (access !== this.#access) this.deps.kits.notifyObservers({ type: "access-changed", thread: this.id }, cwd);
    this.#access = access;
    for (const [prompt, waiting] of this.#awaited) {
      const fate = this.ledger.fateOf(prompt);
      if (fate && this.#awaited.delete(prompt)) waiting.resolve(fate);
    }
  }

  /** The journal or the thread's row was changed from outside. */
  changedOutside({ force = false } = {}): void {
    if (force) this.viewer.reread();
    else if (this.resting && this.lifecycle.idle) this.viewer.catchUp();
    this.#meter.update();
    this.factsChanged();
  }

  awaitPrompt(prompt: string): PromptFate | Promise<PromptFate> {
    const fate = this.ledger.fateOf(prompt);
    if (fate) return fate;
    const waiting = this.#awaited.get(prompt) ?? Promise.withResolvers<PromptFate>();
    this.#awaited.set(prompt, waiting);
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
    const queued = this.ledger.queue().map(({ id }) => id);
    // A settling turn has ended already, so the stop is for the one that follows it, if any does.
    while (this.#actor.getSnapshot().matches("settling"))
      await waitFor(this.#actor, (snapshot) => !snapshot.matches("settling"));
    if (this.resting) return;
    this.#turns.noteStop(queued);
    this.#actor.send({ type: "stop" });
    this.calls.endTurn();
    await waitFor(this.#actor, (snapshot) => !snapshot.matches({ turn: { live: "stopping" } }));
    await waitFor(this.#actor, (snapshot) => !snapshot.matches("mending") && !snapshot.matches("settling"));
  }

  /** Leaves an open turn's marker, so that the next start finds it interrupted. */
  async stop(): Promise<void> {
    this.#unfollow?.();
    this.#actor.stop();
    await this.backend.close();
  }

  dispose(): void {
    const gone = new Refusal(
      "disconnected",
      `The host let go of the thread. \`tau resume ${this.id}\` continues what it left unfinished.`,
    );
    this.#actor.stop();
    this.#unfollow?.();
    this.#turns.dispose();
    this.calls.dispose();
    this.relayed.dispose();
    this.hookRunner.dispose();
    this.#meter.dispose();
    this.backend.dispose();
    this.lifecycle.dispose(gone);
    for (const waiting of this.#awaited.values()) waiting.reject(gone);
    this.viewer.feed.end(gone);
  }

  get #active(): boolean {
    return this.#actor.getSnapshot().status === "active";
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
    const reached = phaseOf(this.#actor.getSnapshot());
    const phase = reached === "slot" && !this.#turns.waitsForSlot ? "starting" : reached;
    const shown = phase ? { ...record, outcome: undefined } : record;
    const row = rowOf(shown);
    const { tally } = this.#meter;
    return {
      ...row,
      ...fromRuntime,
      status: asking ? "waiting" : phase ? "running" : row.status,
      phase,
      mode: fromRuntime.mode ?? tally?.mode,
      usage:
        tally &&
        usageOf(tally, this.deps.settings(record.cwd).modelPrices, (model) =>
          this.deps.isCovered(record.runtime, model),
        ),
      startedAt: phase && this.#turns.startedAt,
      turnPrompt: record.turnPrompt ?? undefined,
      outcome: shown.outcome,
      resumable: record.unfinished || record.queued > 0,
      resumeAtReset: record.resumeAtReset,
      access: record.access,
      unprepared: isUnprepared(this.deps, record.cwd) || undefined,
      folderMissing: !this.deps.isFolder(record.cwd),
      lost: shown.outcome && this.runtime.journal.memory?.isLost(record.journal),
      capabilities: {
        steer: this.runtime.steers,
        compact: this.runtime.compacts ?? true,
        tree: this.runtime.journal.tree !== undefined,
      },
    };
  }
}
