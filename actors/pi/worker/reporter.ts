import type { RuntimeEvent } from "../../../machines/protocol/runtime.ts";
import { clip, MAX_INPUT_LENGTH } from "../../../machines/protocol/transcript.ts";

/** A page draws growing text no more often, and each report costs the worker, the host and every client. */
const TEXT_INTERVAL_MS = 32;

/** Counted for the whole process, in which one thread may have several sessions in turn. */
let notices = 0;

/**
 * Gathers the events of one turn of the event loop, joining consecutive pieces of the same text. Text that closely
 * follows a report waits for more, unless another event comes.
 */
export class Reporter {
  readonly #send: (events: RuntimeEvent[]) => void;
  #events: RuntimeEvent[] = [];
  #immediate: NodeJS.Immediate | undefined;
  #interval: NodeJS.Timeout | undefined;

  constructor(send: (events: RuntimeEvent[]) => void) {
    this.#send = send;
  }

  report(event: RuntimeEvent): void {
    const last = this.#events.at(-1);
    if (event.type === "text-added" && last?.type === "text-added" && last.id === event.id) last.text += event.text;
    else this.#events.push(event);
    if (event.type !== "text-added" || !this.#interval) this.#immediate ??= setImmediate(() => this.flush());
  }

  /** A line for the transcript that is not stored in the session. */
  notice(level: "info" | "warning" | "error", text: string): void {
    const id = `note-${process.pid}-${++notices}`;
    this.report({
      type: "item-added",
      item: { kind: "notice", id, at: Date.now(), level, text: clip(text, MAX_INPUT_LENGTH) },
    });
  }

  flush(): void {
    clearImmediate(this.#immediate);
    clearTimeout(this.#interval);
    this.#immediate = this.#interval = undefined;
    if (this.#events.length === 0) return;
    this.#interval = setTimeout(() => this.flush(), TEXT_INTERVAL_MS);
    this.#send(this.#events.splice(0));
  }
}
