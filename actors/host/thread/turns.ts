import type { EffectsOf } from "../../../machines/effects.ts";
import type { threadMachine } from "../../../machines/host/thread.ts";
import {
  accessFor,
  DEFAULT_MODE,
  HOST_STOPPED,
  type Outcome,
  type QueuedPrompt,
} from "../../../machines/protocol/prompt.ts";
import { messageOf } from "../../../machines/protocol/refusal.ts";
import { isUnprepared, prepareFolder } from "../own-folders.ts";
import type { RunPermit } from "../run-slots.ts";
import type { Runtime } from "../runtime.ts";
import type { Ledger } from "../store/ledger.ts";
import type { Backend } from "./backend.ts";
import type { ThreadDependencies } from "./dependencies.ts";
import { checkIsThere } from "./journal-gone.ts";
import type { LifecycleQueue } from "./lifecycle-queue.ts";
import type { TurnHookRunner } from "./turn-hook-runner.ts";
import type { ThreadViewer } from "./viewer.ts";

/** Timers stand still while a machine sleeps, so the alarm looks at the wall clock this often. */
const ALARM_CHECK_MS = 30_000;

export interface ThreadParts {
  readonly deps: ThreadDependencies;
  readonly runtime: Runtime;
  readonly ledger: Ledger;
  readonly backend: Backend;
  readonly lifecycle: LifecycleQueue;
  readonly viewer: ThreadViewer;
  readonly hookRunner: TurnHookRunner;
  readonly permit: RunPermit;
}

/** The thread machine's effects: what each step of a turn does to the store, the journal and the runtime. */
export class Turns implements EffectsOf<typeof threadMachine> {
  startedAt: number | undefined;
  /** A free slot is granted at once, and that is not shown as a wait. */
  waitsForSlot = false;
  readonly #parts: ThreadParts;
  /** Releases the run slot or the reset alarm. A thread never has both. */
  #release: (() => void) | undefined;
  /** The prompts that were queued when the user pressed stop. One sent after that runs at once. */
  #queuedAtStop: Set<string> | undefined;

  constructor(parts: ThreadParts) {
    this.#parts = parts;
  }

  dispose(): void {
    this.#release?.();
  }

  noteStop(queued: readonly string[]): void {
    this.#queuedAtStop = new Set(queued);
  }

  runSlot(send: (event: { type: "slot.granted" }) => void): () => void {
    const { deps, viewer } = this.#parts;
    const { id: thread, parent, cwd } = viewer.view.info;
    if (parent !== undefined)
      deps.kits.notifyObservers({ type: "child-turn-started", thread, prompted: this.#isPrompted() }, cwd);
    this.startedAt = deps.clock.now();
    this.waitsForSlot = true;
    return (this.#release = this.#parts.permit.take(() => {
      this.waitsForSlot = false;
      send({ type: "slot.granted" });
    }));
  }

  resetAlarm(send: (event: { type: "reset.reached" }) => void): () => void {
    const { clock } = this.#parts.deps;
    const resetsAt = this.#parts.ledger.record().outcome?.resetsAt ?? 0;
    const check = (): void => {
      const left = resetsAt - clock.now();
      timer = clock.setTimeout(check, left > 0 ? Math.min(left, ALARM_CHECK_MS) : ALARM_CHECK_MS);
      if (left <= 0) send({ type: "reset.reached" });
    };
    let timer = clock.setTimeout(check, 0);
    return (this.#release = () => clock.clearTimeout(timer));
  }

  async openRuntime(_: unknown, signal: AbortSignal): Promise<void> {
    const { deps, runtime, ledger, backend, lifecycle, viewer } = this.#parts;
    if (isUnprepared(deps, ledger.record().cwd)) await prepareFolder(deps, ledger.record().cwd, signal);
    return lifecycle.run("open", async () => {
      await deps.jobs.untilOtherHostsAllow(ledger.record(), signal);
      const { cwd, journal, trashedAt } = ledger.record();
      if (trashedAt !== null) throw new Error("The thread is in the trash.");
      if (!deps.isFolder(cwd)) throw new Error(`The project folder ${cwd} is not there any more.`);
      checkIsThere(runtime.journal, journal);
      if (!backend.busy) viewer.catchUp();
      await backend.open(signal);
    });
  }

  async markPrompt(): Promise<void> {
    const { ledger, hookRunner } = this.#parts;
    const prompt = ledger.nextPrompt();
    if (!prompt) throw new Error("The prompt was withdrawn.");
    ledger.beginTurn(this.#mark(), prompt.id);
    hookRunner.begin(prompt);
    if (hookRunner.busy && hookRunner.bypassesGate(prompt)) await hookRunner.ready();
  }

  async markUnprompted(): Promise<void> {
    this.#parts.hookRunner.begin();
    this.#parts.ledger.beginTurn(this.#mark());
  }

  deliverPrompt(): void {
    const { ledger, backend } = this.#parts;
    const prompt = ledger.queue().find(({ state }) => state === "sent");
    if (prompt) backend.actor.send({ type: "run", prompt });
  }

  deliverSteering(): void {
    const { runtime, ledger, backend, hookRunner, viewer } = this.#parts;
    // Without a marker, a crash would leave no way to tell whether the prompt arrived.
    if (!runtime.steers || ledger.record().turnMark === null) return;
    const opener = ledger.queue().find(({ state }) => state === "sent");
    const { info } = viewer.view;
    // The opener's choices are the thread's only once the agent has taken it.
    const { model = info.model, thinking = info.thinking, mode = info.mode ?? DEFAULT_MODE } = opener ?? {};
    const running = { model, thinking, mode, access: ledger.record().access };
    // Another agent takes its settings as a turn starts, so a prompt with other ones waits for its own turn.
    const fits = (prompt: QueuedPrompt): boolean =>
      !runtime.sandboxed ||
      (accessFor(prompt, running.access) === running.access &&
        (["model", "thinking", "mode"] as const).every(
          (setting) => !prompt[setting] || prompt[setting] === running[setting],
        ));
    const prompt = ledger.nextPrompt();
    if (!prompt?.steer || !fits(prompt)) return;
    // A prompt that must wait for the hooks stays queued, and runs in the next turn at the latest.
    if (hookRunner.busy && hookRunner.bypassesGate(prompt)) return;
    if (this.#stored(() => ledger.markSent(prompt.id))) backend.actor.send({ type: "steer", prompt });
  }

  stopRuntime(): void {
    this.#parts.backend.actor.send({ type: "stop" });
  }

  async mendJournal(outcome: Outcome): Promise<void> {
    const { runtime, ledger, viewer } = this.#parts;
    const { journal, turnMark } = ledger.record();
    try {
      if (turnMark === null || this.#wentOnElsewhere(outcome)) return;
      const text = outcome.kind === "stopped" ? "Stopped." : `This turn was interrupted. ${outcome.reason}`;
      runtime.journal.mend(journal, { text, mark: turnMark });
    } finally {
      viewer.reread();
    }
  }

  async settle(ending: Outcome, signal: AbortSignal): Promise<void> {
    const outcome: Outcome = this.#wentOnElsewhere(ending) ? { kind: "stopped" } : ending;
    const { deps, ledger, viewer, hookRunner } = this.#parts;
    const hooks = hookRunner.end();
    if (hooks) await hooks;
    signal.throwIfAborted();
    const continues =
      outcome.reason === HOST_STOPPED && deps.settings(ledger.record().cwd)["threads.continueAfterRestart"];
    const queuedAtStop = this.#queuedAtStop;
    const holds = ({ id }: QueuedPrompt): boolean =>
      queuedAtStop?.has(id) ?? (outcome.kind !== "completed" && !continues);
    try {
      ledger.settle({ outcome, reached: this.#reached().union(viewer.shownPrompts), holds, continues });
      this.#queuedAtStop = undefined;
      viewer.endTurn();
      const { id: thread, cwd } = ledger.record();
      deps.kits.notifyObservers({ type: "turn-ended", thread, outcome }, cwd);
    } catch (error) {
      viewer.show({ type: "activity-changed", activity: messageOf(error) });
      throw error;
    }
  }

  resume(): void {
    this.#stored(() => this.#parts.ledger.resume(crypto.randomUUID()));
  }

  /** A turn in a terminal that has the session open counts, since that is where its user types. */
  #isPrompted(): boolean {
    const { runtime, ledger } = this.#parts;
    return ledger.nextPrompt() !== undefined || runtime.sharing?.owner(ledger.record().journal) !== undefined;
  }

  /** The host's end does not interrupt a turn that another program runs. */
  #wentOnElsewhere({ reason }: Outcome): boolean {
    const { sharing, journal } = this.#parts.runtime;
    if (reason !== HOST_STOPPED || !sharing) return false;
    const { journal: locator, turnMark } = this.#parts.ledger.record();
    if (turnMark === null || journal.mark(locator) === undefined) return false;
    return sharing.owner(locator) !== undefined || sharing.finishedSince(locator, turnMark);
  }

  #mark(): number {
    return this.#parts.runtime.journal.mark(this.#parts.ledger.record().journal) ?? 0;
  }

  #reached(): Set<string> {
    const { deps, runtime, ledger } = this.#parts;
    const { journal, turnMark } = ledger.record();
    try {
      return turnMark === null ? new Set() : runtime.journal.promptsSince(journal, turnMark);
    } catch (error) {
      // Prompts that the runtime did not report go back to the queue, where the user sees them.
      deps.logError("The journal could not be read after a turn", error);
      return new Set();
    }
  }

  /** For a write that can be retried: if it fails, the prompt stays queued or the alarm fires again. */
  #stored(write: () => void): boolean {
    try {
      write();
      return true;
    } catch (error) {
      this.#parts.deps.logError("The store could not be written", error);
      return false;
    }
  }
}
