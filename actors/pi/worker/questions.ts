import type { ExtensionUIDialogOptions } from "@earendil-works/pi-coding-agent";
import { type Answer, MAX_OPTIONS, type Question } from "../../../machines/protocol/question.ts";
import { MAX_TEXT_LENGTH } from "../../../machines/protocol/transcript.ts";
import type { Reporter } from "./reporter.ts";

/** A question that was cut short could get a yes for what nobody saw, so it is refused whole. */
function checkSize({ title, message, text, options = [] }: Omit<Question, "id">): void {
  if (options.length > MAX_OPTIONS) throw new Error("A question can have up to 1,000 options.");
  if ([title, message, text, ...options].join("").length > MAX_TEXT_LENGTH)
    throw new Error("A question can be up to 4,000,000 characters long.");
}

/** The questions that this worker has put to the user and that are still open. */
export class Questions {
  readonly #reporter: Reporter;
  readonly #open = new Map<string, (answer: Answer) => void>();

  constructor(reporter: Reporter) {
    this.#reporter = reporter;
  }

  /** Resolves with `null` if the question is dismissed, aborted or times out. */
  ask(
    question: Omit<Question, "id">,
    { signal, timeout, blockedKind }: ExtensionUIDialogOptions = {},
  ): Promise<Answer> {
    if (signal?.aborted) return Promise.resolve(null);
    checkSize(question);
    const id = crypto.randomUUID();
    const dismiss = (): void => this.answer(id, null);
    signal?.addEventListener("abort", dismiss);
    const expiresAt = timeout && Number.isFinite(timeout) ? Date.now() + timeout : undefined;
    const timer = expiresAt ? setTimeout(dismiss, timeout) : undefined;
    this.#reporter.report({
      type: "question-asked",
      question: { approval: blockedKind === "permission", ...question, id, expiresAt },
    });

    return new Promise((resolve) => {
      this.#open.set(id, (answer) => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", dismiss);
        resolve(answer);
      });
    });
  }

  answer(id: string, answer: Answer): void {
    this.#open.get(id)?.(answer);
    if (this.#open.delete(id)) this.#reporter.report({ type: "question-closed", id });
  }

  dismissAll(): void {
    for (const id of this.#open.keys()) this.answer(id, null);
  }
}
