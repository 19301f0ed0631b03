import { setImmediate as nextTask } from "node:timers/promises";
import { type Prompt, titleOf } from "../../../machines/protocol/prompt.ts";
import type { ThreadParts } from "./turns.ts";

/** The hooks start this much later, so that they do not delay the runtime's request. They start at once if something waits for them. */
const HEAD_START_MS = 100;

/** Tells kits' turn hooks where a thread's turns begin and end, and holds back what could act before they are ready. */
export class TurnHookRunner {
  readonly #parts: Pick<ThreadParts, "deps" | "ledger" | "runtime">;
  #pending: Promise<unknown> | undefined;
  #begun = false;
  #postponed: { readonly begin: () => void; readonly cancel: () => void } | undefined;

  constructor(parts: Pick<ThreadParts, "deps" | "ledger" | "runtime">) {
    this.#parts = parts;
  }

  /** Whether a hook is at work, or about to be. */
  get busy(): boolean {
    return (this.#pending ?? this.#postponed) !== undefined;
  }

  /** Whether a prompt could change files with no call passing the host's gate, as a `!` or an extension's command can. */
  bypassesGate({ shell, text }: Prompt): boolean {
    const { runtime, ledger } = this.#parts;
    if (shell || text.startsWith("/") || runtime.sharing?.owner(ledger.record().journal)) return true;
    return runtime.gated === false;
  }

  /** Without a prompt, the runtime is at work already. */
  begin(prompt?: Prompt): void {
    const { kits, clock } = this.#parts.deps;
    if (!kits.beginTurn) return;
    this.#begun = true;
    const { id: thread, cwd } = this.#parts.ledger.record();
    const title = prompt && !prompt.continuation ? titleOf(prompt.text) : "The agent went on";
    const begin = (): void => {
      this.dispose();
      this.#hold(kits.beginTurn?.({ thread, cwd, title, turn: prompt?.id ?? crypto.randomUUID() }));
    };
    if (!prompt) return begin();
    const timer = clock.setTimeout(begin, HEAD_START_MS);
    this.#postponed = { begin, cancel: () => clock.clearTimeout(timer) };
  }

  /** After a crash it returns nothing to wait for, so that the thread settles before the kits have started. */
  end(): Promise<void> | undefined {
    this.#postponed?.begin();
    const { id: thread, cwd } = this.#parts.ledger.record();
    const ending = this.#parts.deps.kits.endTurn?.(thread, cwd);
    // A runtime may have begun a turn by itself meanwhile. Its calls stay held until the thread has taken that up.
    this.#hold(ending?.then(() => nextTask()));
    const awaited = this.#begun ? ending : undefined;
    this.#begun = false;
    return awaited;
  }

  async ready(): Promise<void> {
    this.#postponed?.begin();
    while (this.#pending) await this.#pending;
  }

  dispose(): void {
    this.#postponed?.cancel();
    this.#postponed = undefined;
  }

  #hold(work: Promise<unknown> | undefined): void {
    const pending = work?.then(() => {
      if (this.#pending === pending) this.#pending = undefined;
    });
    this.#pending = pending;
  }
}
