import type { Actor } from "xstate";
import { type EffectsOf, required } from "../../../machines/effects.ts";
import type { backendMachine, SessionOwner } from "../../../machines/host/backend.ts";
import type { Prompt } from "../../../machines/protocol/prompt.ts";
import type { DeliveredPrompt, RuntimeEvent } from "../../../machines/protocol/runtime.ts";
import type { SandboxEntry } from "../../../machines/protocol/sandbox.ts";
import type { RuntimeSession } from "../runtime.ts";
import type { Owner } from "../sharing.ts";
import type { ThreadParts } from "./dependencies.ts";
import { OutsideWrites } from "./outside-writes.ts";
import type { ToolCalls } from "./tool-calls.ts";
import { until } from "./until.ts";
import type { UsageMeter } from "./usage-meter.ts";

const COMMAND_WATCH_MS = 60_000;

/** A thread's runtime, whether or not its process is there right now. */
export class Backend {
  readonly actor: Actor<typeof backendMachine>;
  readonly #parts: ThreadParts;
  readonly #calls: ToolCalls;
  readonly #meter: UsageMeter;
  readonly #outsideWrites = new OutsideWrites();
  #session: RuntimeSession | undefined;

  readonly effects: EffectsOf<typeof backendMachine> = {
    ownerWatch: () => this.#watchOwner(),
    lookForOwner: () => this.#attempt(() => this.lookForOwner()),
    idleListing: (send) =>
      this.#holdsCommands() ? send({ type: "commands-found" }) : this.#parts.deps.listAsIdle(this.#parts.id),
    commandWatch: (send) => {
      const timer = setInterval(() => this.#holdsCommands() || send({ type: "commands-ended" }), COMMAND_WATCH_MS);
      return () => clearInterval(timer);
    },
    launch: (owner) => this.#launch(owner),
    prepare: () => this.#prepare(),
    run: (prompt) => {
      this.#beginTurn();
      this.#session?.run(this.#resolve(prompt));
    },
    steer: ({ turn, prompt }) => this.#session?.steer(turn, this.#resolve(prompt)),
    interrupt: () => this.#session?.stop(),
    close: async () => this.#session?.close(),
    kill: () => this.kill(),
  };

  constructor(actor: Actor<typeof backendMachine>, parts: ThreadParts, calls: ToolCalls, meter: UsageMeter) {
    this.actor = actor;
    this.#parts = parts;
    this.#calls = calls;
    this.#meter = meter;
  }

  /** The session, unless it is ending or gone. */
  get session(): RuntimeSession | undefined {
    return this.actor.getSnapshot().matches("alive") ? this.#session : undefined;
  }

  get closed(): boolean {
    return this.actor.getSnapshot().matches("closed");
  }

  /** Yields the session to its owner, and follows the owner's turns while it works, or at all times with `always`. */
  lookForOwner({ always = false } = {}): void {
    const { runtime, ledger } = this.#parts;
    const owner = runtime.sharing?.owner(ledger.record().journal);
    if (owner) this.actor.send({ type: "owner-found", owner, join: always || owner.working });
  }

  /** Resolves once nothing of the runtime can write any more. */
  async close(): Promise<void> {
    this.actor.send({ type: "close" });
    await until(this.#parts.id, this.actor, (snapshot) => snapshot.matches("closed"));
  }

  async kill(): Promise<void> {
    const session = this.#session;
    this.#session = undefined;
    await session?.kill();
  }

  /** Names the files that the turn changed outside the thread's folders in its transcript. It never rejects. */
  reportOutsideWrites(): Promise<void> | undefined {
    const { deps, runtime, ledger, viewer } = this.#parts;
    const text = this.#outsideWrites.takeNotice();
    if (text === undefined) return undefined;
    return Promise.try(() => {
      // While a runtime lives, it is the journal's only writer.
      if (this.#session) return this.#session.addNotice?.(text);
      runtime.journal.addNotice(ledger.record().journal, text);
      return viewer.reread();
    }).catch((error: unknown) => deps.logError("A change outside a thread's folders could not be noted", error));
  }

  #launch(owner: SessionOwner | undefined): void {
    const { runtime, ledger } = this.#parts;
    const calls = this.#calls;
    this.#session = ((owner as Owner | undefined) ?? runtime).launch({
      report: (event) => this.#report(event),
      died: (reason) => this.actor.send({ type: "process-died", reason }),
      gate: (request) => (runtime.sandboxed ? calls.gateSandboxed(request) : calls.gate(request)),
      callTool: (request) => calls.call(request),
      access: () => ledger.record().access,
      priority: ledger.record().priority,
    });
  }

  async #prepare(): Promise<void> {
    const { id: thread, deps, runtime, ledger } = this.#parts;
    const { journal, cwd, addedFolders, access: current } = ledger.record();
    const { unattended = false, access = current } = ledger.nextPrompt() ?? {};
    const target = { thread, journal, cwd, addedFolders, unattended, access, mcp: this.#calls.mcp };
    let sandbox: SandboxEntry | undefined;
    if (access === "sandbox") {
      const program = await runtime.sandboxNeeds?.(target.mcp.url);
      const request = { thread, folders: [cwd, ...addedFolders], program, forTurn: true };
      sandbox = required(await deps.kits.openSandbox?.(request));
    }
    const kitAdditions = await deps.kits.additionsFor(cwd, access);
    this.#calls.sandbox = undefined;
    await this.#session?.prepare({ ...target, sandbox, kitAdditions });
    this.#calls.sandbox = sandbox;
  }

  #beginTurn(): void {
    const { id: thread, ledger } = this.#parts;
    this.#session?.processes?.()?.beginTurn({ thread, cwd: ledger.record().cwd });
  }

  #holdsCommands(): boolean {
    return this.#session?.processes?.()?.holdsCommands() ?? false;
  }

  #resolve(prompt: Prompt): DeliveredPrompt {
    const { deps, ledger } = this.#parts;
    return { ...deps.attachments.resolve(prompt, this.#calls.sandbox?.attachments), access: ledger.record().access };
  }

  /** Content goes to the watchers alone. The machine hears only of turns and questions. */
  #report(event: RuntimeEvent): void {
    const { id: thread, deps, runtime, ledger, viewer } = this.#parts;
    if (event.type === "sub-agent-changed") {
      viewer.refresh();
      // Its thread is loaded, since lists know only of a loaded thread that it works.
      return deps.viewerOf(event.thread, true)?.refresh();
    }
    if (event.type === "sub-agent-wrote") deps.viewerOf(event.thread)?.show(event.event);
    else if (event.type !== "turn-started") viewer.show(event);
    if (event.type === "turn-started") this.#beginTurn();
    if (event.type === "turn-ended") this.#session?.processes?.()?.endTurn(event.outcome.kind === "stopped");
    switch (event.type) {
      case "turn-started":
      case "turn-ended":
      case "question-asked":
      case "question-closed":
        return this.actor.send(event);
      case "journal-reached":
      case "tally-changed":
        return this.#meter.update();
      case "quota-reported":
        return deps.kits.notifyObservers({ ...event, runtime: runtime.id, label: runtime.label });
      default:
    }
    const change = event.type === "sub-agent-wrote" ? event.event : event;
    if (change.type !== "item-changed" || (change.patch.status ?? "running") === "running") return;
    const record = ledger.record();
    deps.kits.notifyObservers({ type: "tool-ended", thread }, record.cwd);
    const writer = event.type === "sub-agent-wrote" ? deps.viewerOf(event.thread) : viewer;
    const call = writer?.view.items.findLast(({ id }) => id === change.id);
    try {
      if (call?.kind === "tool") this.#outsideWrites.toolEnded(call, record);
    } catch (error) {
      deps.logError("The files of a tool call could not be looked at", error);
    }
  }

  #watchOwner(): (() => void) | undefined {
    const { id, runtime, ledger } = this.#parts;
    // An owner outlives its link, so it may store a prompt that the host has already put back in the queue.
    const dropStored = (): void => {
      if (ledger.queue().some(({ state }) => state !== "sent"))
        ledger.dropStored(runtime.journal.promptsSince(ledger.record().journal, 0));
    };
    if (runtime.sharing) this.#attempt(dropStored);
    return runtime.sharing?.subscribe((thread) => {
      if (thread !== id) return;
      this.#attempt(() => {
        this.lookForOwner();
        dropStored();
      });
    });
  }

  #attempt(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#parts.deps.logError(`Thread ${this.#parts.id} could not follow its session's owner`, error);
    }
  }
}
