import { type ActorRefFrom, waitFor } from "xstate";
import type { backendMachine } from "../../../machines/host/backend.ts";
import type { turnMachine } from "../../../machines/host/turn.ts";
import { STOPPED } from "../../../machines/protocol/denials.ts";
import type { NewQuestion } from "../../../machines/protocol/kit-part.ts";
import { type AccessLevel, restricts } from "../../../machines/protocol/prompt.ts";
import type { Answer } from "../../../machines/protocol/question.ts";
import type { SandboxEntry } from "../../../machines/protocol/sandbox.ts";
import type { ChildVerdict, McpEntry, ThreadCall, ToolRequest, ToolResult } from "../../../machines/protocol/tools.ts";
import type { CallContext } from "../platform/part-link.ts";
import type { ThreadParts } from "./dependencies.ts";

const NOT_YET_SANDBOXED = "The thread was moved into the sandbox during this turn. No tool runs until its next prompt.";

/** Returns the thread's running actors. It has a turn only while it works, and none once it is unloaded. */
export type Children = () => { turn?: ActorRefFrom<typeof turnMachine>; backend?: ActorRefFrom<typeof backendMachine> };

/** The levels that the gates enforce alone. Any other needs something, such as a sandbox, that a child Pi does not have. */
const GATED_LEVELS: ReadonlySet<AccessLevel> = new Set(["read-only", "ask", "edits", "default", "full"]);

/** A thread's calls of kits' gates and tools, and the questions that those ask. */
export class ToolCalls {
  /** The sandbox in which the runtime was prepared to run its tools. */
  sandbox: SandboxEntry | undefined;
  readonly #parts: ThreadParts;
  readonly #children: Children;
  readonly #open = new Map<string, (answer: Answer) => void>();
  #turn = new AbortController();
  #mcp: { entry: McpEntry; revoke: () => void } | undefined;

  constructor(parts: ThreadParts, children: Children) {
    this.#parts = parts;
    this.#children = children;
  }

  /** The same until the runtime closes. */
  get mcp(): McpEntry {
    const { deps, ledger, viewer, runtime } = this.#parts;
    // Another runtime's modes are its own, whatever their names.
    const current = (): string | undefined => (runtime.sandboxed ? undefined : viewer.view.info.mode);
    this.#mcp ??= deps.connectMcp({
      list: async () => {
        // A program lists its tools as it starts, before the thread has taken the level of its next prompt.
        const { cwd, access } = ledger.record();
        const { tools } = await deps.kits.additionsFor(
          cwd,
          this.sandbox ? "sandbox" : (ledger.nextPrompt()?.access ?? access),
        );
        return tools.filter(({ mode }) => mode === undefined || mode === current());
      },
      call: async (name, input) => {
        const request: ToolRequest = { name, input, action: "other", mode: current() };
        const refusal = await this.gate(request);
        return refusal === undefined ? this.call(request) : { text: refusal, isError: true };
      },
      gateChild: (request, gone) => this.#gateChild({ ...request, mode: current() }, gone),
    });
    return this.#mcp.entry;
  }

  async gate(request: ToolRequest, gone?: AbortSignal): Promise<string | undefined> {
    if (!(await this.#mayStart())) return STOPPED;
    const call = this.#callOf(request);
    if (call.access === "sandbox" && !this.sandbox) return NOT_YET_SANDBOXED;
    const refusal = await this.#parts.deps.kits.gate(call, this.#context(gone));
    // The level may have changed while a card was open.
    return refusal ?? (this.#parts.ledger.record().access === call.access ? undefined : this.gate(request, gone));
  }

  /** For a call of a runtime that applies the access level itself, so that the kits' gates need not. */
  async gateSandboxed(request: ToolRequest): Promise<string | undefined> {
    if (!(await this.#mayStart())) return STOPPED;
    const call = this.#callOf(request);
    if (call.access === "sandbox") return this.gate(request);
    if (call.access === "read-only" && call.action !== "read" && call.action !== "search")
      return `This thread is read-only, so ${call.name} was not run. Only reading and searching work.`;
    return this.#parts.deps.kits.gate({ ...call, access: "default" }, this.#context());
  }

  /** For a call that has passed the gates. */
  async call(request: ToolRequest): Promise<ToolResult> {
    // A turn that the runtime begins while it is being closed is no turn of the thread's, and nothing would end its work.
    if (!this.#children().backend?.getSnapshot().matches("alive")) return { text: STOPPED, isError: true };
    return this.#parts.deps.kits.callTool(this.#callOf(request), this.#context());
  }

  /** Returns whether the question was a kit's. */
  answer(question: string, answer: Answer): boolean {
    const resolve = this.#open.get(question);
    resolve?.(answer);
    return resolve !== undefined;
  }

  /** Dismisses the open questions, and cancels the running calls. */
  cancel(): void {
    const ended = this.#turn;
    this.#turn = new AbortController();
    ended.abort(new Error(STOPPED));
    for (const resolve of this.#open.values()) resolve(null);
  }

  runtimeClosed(): void {
    this.#mcp?.revoke();
    this.#mcp = undefined;
    this.sandbox = undefined;
  }

  /** The thread's rows may be gone by now, so nothing is shown any more. */
  dispose(): void {
    this.#open.clear();
    this.runtimeClosed();
    this.cancel();
  }

  async #gateChild(request: ToolRequest, gone: AbortSignal): Promise<ChildVerdict> {
    const { deps, ledger } = this.#parts;
    const cannotKeepTo = (limit: string): ChildVerdict => ({
      refusal: `A Pi process started by an extension cannot enforce ${limit}, so ${request.name} was not run.`,
    });
    const { policy } = await deps.kits.additionsFor(ledger.record().cwd, ledger.record().access);
    if (policy.network !== "any" && /^(run|other)$/.test(request.action)) return cannotKeepTo("the network policy");
    const refusal = GATED_LEVELS.has(ledger.record().access) ? await this.gate(request, gone) : undefined;
    // The level may have changed while a card was open.
    const { access } = ledger.record();
    if (!GATED_LEVELS.has(access)) return cannotKeepTo(`the access level "${access}"`);
    return { refusal, isRestricted: restricts(access) };
  }

  /** Waits for the turn hooks, unless the turn is stopped first. */
  async #mayStart(): Promise<boolean> {
    const { signal } = this.#turn;
    while (!signal.aborted) {
      const { turn } = this.#children();
      if (!turn?.getSnapshot().hasTag("holdsCalls")) return true;
      turn.send({ type: "tool-called" });
      // The wait rejects when the turn is stopped or unloaded, and either ends the loop.
      await Promise.allSettled([waitFor(turn, (snapshot) => !snapshot.hasTag("holdsCalls"), { signal })]);
    }
    return false;
  }

  /** Lends the turn's run slot to other threads, and settles once the turn has one again or is over. */
  async #withoutSlot<Result>(work: () => Promise<Result>): Promise<Result> {
    const { turn } = this.#children();
    turn?.send({ type: "wait-started" });
    try {
      return await work();
    } finally {
      if (turn?.getSnapshot().status === "active") {
        turn.send({ type: "wait-ended" });
        await Promise.allSettled([waitFor(turn, (snapshot) => !snapshot.hasTag("needsSlot"))]);
      }
    }
  }

  #callOf(request: ToolRequest): ThreadCall {
    const { id: thread, cwd, addedFolders, access } = this.#parts.ledger.record();
    return { ...request, id: crypto.randomUUID(), thread, cwd, addedFolders, access };
  }

  #context(gone?: AbortSignal): CallContext {
    const signal = gone ? AbortSignal.any([this.#turn.signal, gone]) : this.#turn.signal;
    return {
      signal,
      ask: async (question, asker) => (signal.aborted ? null : this.#ask(question, asker, gone)),
      withoutSlot: (work) => this.#withoutSlot(work),
    };
  }

  #ask(question: NewQuestion, asker: string, gone?: AbortSignal): Promise<Answer> {
    const { viewer } = this.#parts;
    const id = crypto.randomUUID();
    gone?.addEventListener("abort", () => this.answer(id, null));
    viewer.show({ type: "question-asked", question: { ...question, id, asker } });
    return new Promise((resolve) =>
      this.#open.set(id, (answer) => {
        this.#open.delete(id);
        viewer.show({ type: "question-closed", id });
        resolve(answer);
      }),
    );
  }
}
