import type { EffectsOf } from "../../../machines/effects.ts";
import type { Delivery, turnMachine } from "../../../machines/host/turn.ts";
import {
  accessFor,
  DEFAULT_MODE,
  HOST_STOPPED,
  type Outcome,
  type Prompt,
  type QueuedPrompt,
  titleOf,
} from "../../../machines/protocol/prompt.ts";
import { messageOf } from "../../../machines/protocol/refusal.ts";
import { prepareFolder } from "../own-folders.ts";
import type { Owner } from "../sharing.ts";
import type { ThreadParts } from "./dependencies.ts";
import { checkIsThere } from "./journal-gone.ts";

function deliveryOf({ runtime, ledger }: ThreadParts, prompt: Prompt): Delivery {
  const isCommand = Boolean(prompt.shell) || prompt.text.startsWith("/");
  const bypassesGate = isCommand || runtime.gated === false || Boolean(runtime.sharing?.owner(ledger.record().journal));
  // Kits must have their options before the prompt leaves the queue, or a crash would lose them.
  return { prompt, bypassesGate: bypassesGate || prompt.kitOptions !== undefined };
}

/** Returns the next prompt, if it can join the running turn. */
export function steeringOf(parts: ThreadParts): Delivery | undefined {
  const { runtime, ledger, viewer } = parts;
  const prompt = ledger.nextPrompt();
  // Without a marker, a crash would leave no way to tell whether the prompt arrived.
  if (!prompt?.steer || prompt.kitOptions || !runtime.steers || ledger.record().turnMark === null) return undefined;
  const opener = ledger.queue().find(({ state }) => state === "sent");
  const { info } = viewer.view;
  // The opener's choices are the thread's only once the agent has taken it.
  const { model = info.model, thinking = info.thinking, mode = info.mode ?? DEFAULT_MODE } = opener ?? {};
  const running = { model, thinking, mode, access: ledger.record().access };
  const hasSameSettings =
    accessFor(prompt, running.access) === running.access &&
    (["model", "thinking", "mode"] as const).every(
      (setting) => !prompt[setting] || prompt[setting] === running[setting],
    );
  // A runtime enters or leaves the sandbox only between turns.
  if ((accessFor(prompt, running.access) === "sandbox") !== (running.access === "sandbox")) return undefined;
  // Another agent takes its settings as a turn starts, so a prompt with other ones waits for its own turn.
  return hasSameSettings || !runtime.sandboxed ? deliveryOf(parts, prompt) : undefined;
}

/** What each step of a turn does to the store, the journal and the kits. */
export class TurnEffects implements EffectsOf<typeof turnMachine> {
  readonly #parts: ThreadParts;
  readonly #reportOutsideWrites: () => Promise<void> | undefined;

  constructor(parts: ThreadParts, reportOutsideWrites: () => Promise<void> | undefined) {
    this.#parts = parts;
    this.#reportOutsideWrites = reportOutsideWrites;
  }

  announce(): void {
    const { id: thread, deps, ledger } = this.#parts;
    const { parent, cwd } = ledger.record();
    if (parent !== null)
      deps.kits.notifyObservers({ type: "child-turn-started", thread, prompted: this.#isPrompted() }, cwd);
  }

  runSlot(send: (event: { type: "slot-granted" | "slot-refused" }) => void, place: { first: boolean }): () => void {
    const { slots } = this.#parts.deps;
    if (slots.full) send({ type: "slot-refused" });
    return slots.request(() => send({ type: "slot-granted" }), place);
  }

  async prepareFolder(_: unknown, signal: AbortSignal): Promise<void> {
    const { deps, ledger } = this.#parts;
    const { cwd, addedFolders } = ledger.record();
    for (const folder of [cwd, ...addedFolders]) await prepareFolder(deps, folder, signal);
  }

  async checkThread(_: unknown, signal: AbortSignal): Promise<Owner | undefined> {
    const { deps, runtime, ledger, viewer } = this.#parts;
    await deps.jobs.untilOtherHostsAllow(ledger.record(), signal);
    if (runtime.followOutside) await deps.followOutside(this.#parts.id);
    signal.throwIfAborted();
    const { cwd, addedFolders, journal, trashedAt } = ledger.record();
    if (trashedAt !== null) throw new Error("The thread is in the trash.");
    if (!deps.isFolder(cwd)) throw new Error(`The project folder ${cwd} no longer exists.`);
    const gone = addedFolders.find((folder) => !deps.isFolder(folder));
    if (gone) throw new Error(`The added folder ${gone} no longer exists. Restore it, or remove it from the thread.`);
    checkIsThere(runtime.journal, journal);
    viewer.catchUp();
    return runtime.sharing?.owner(journal);
  }

  async markPrompt(): Promise<Delivery> {
    const { ledger } = this.#parts;
    const prompt = ledger.nextPrompt();
    if (!prompt) throw new Error("The prompt was cancelled.");
    ledger.beginTurn(this.#mark(), prompt.id);
    return deliveryOf(this.#parts, prompt);
  }

  async markUnprompted(): Promise<void> {
    this.#parts.ledger.beginTurn(this.#mark());
  }

  async markSteering(prompt: Prompt): Promise<Prompt> {
    const { deps, ledger } = this.#parts;
    try {
      ledger.markSent(prompt.id);
      return prompt;
    } catch (error) {
      deps.logError("The store could not be written", error);
      throw error;
    }
  }

  async beginHooks(prompt: Prompt | undefined): Promise<void> {
    const { id: thread, deps, ledger } = this.#parts;
    const title = prompt && !prompt.continuation ? titleOf(prompt.text) : "The agent continued";
    const { cwd, addedFolders } = ledger.record();
    const turn = prompt?.id ?? crypto.randomUUID();
    await deps.kits.beginTurn?.({ thread, cwd, addedFolders, title, turn }, prompt?.kitOptions);
  }

  async endHooks(outcome?: Outcome): Promise<void> {
    const { id, deps, ledger } = this.#parts;
    await deps.kits.endTurn?.(id, ledger.record().cwd, outcome);
  }

  endHooksUnawaited(): void {
    void this.endHooks();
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

  async settle({
    outcome: ending,
    queuedAtStop,
  }: {
    outcome: Outcome;
    queuedAtStop?: readonly string[];
  }): Promise<void> {
    const reporting = this.#reportOutsideWrites();
    if (reporting) await reporting;
    const { id: thread, deps, ledger, viewer } = this.#parts;
    const notedStop = ending.reason === HOST_STOPPED ? ledger.notedStop() : undefined;
    const outcome: Outcome = notedStop || this.#wentOnElsewhere(ending) ? { kind: "stopped" } : ending;
    const { cwd } = ledger.record();
    const isRestart = outcome.reason === HOST_STOPPED;
    // Nobody is there to resume a turn that Tau started by itself, or to release a prompt that it sent.
    const continues = isRestart && (deps.settings(cwd)["threads.continueAfterRestart"] || ledger.isTriggered());
    const holds = ({ id, cause }: QueuedPrompt): boolean =>
      queuedAtStop?.includes(id) ??
      (notedStop && cause
        ? notedStop.includes(id)
        : outcome.kind !== "completed" && !continues && !(isRestart && cause));
    try {
      ledger.settle({ outcome, reached: this.#reached().union(viewer.shownPrompts), holds, continues });
      viewer.endTurn();
      deps.kits.notifyObservers({ type: "turn-ended", thread, outcome }, cwd);
    } catch (error) {
      viewer.show({ type: "activity-changed", activity: messageOf(error) });
      throw error;
    }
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
}
