import { wasDenied } from "../../protocol/denials.ts";
import type { Item, ItemOf } from "../../protocol/transcript.ts";

export type TurnProgress =
  | { type: "text" | "thinking"; item: string; text: string }
  | { type: "tool-started"; call: string; name: string; subject: string }
  | { type: "tool-ended"; call: string; name: string; status: ItemOf<"tool">["status"]; output: string; denied?: true }
  /** That item's text was cut off and the model will not see it. A retry may repeat it. */
  | { type: "discarded"; item: string }
  | { type: "notice"; level: ItemOf<"notice">["level"]; text: string };

const FINISHED = Infinity;

/**
 * Turns successive states of a transcript into what is new in one prompt's turn. It compares states rather than
 * reading events, so a snapshot in place of missed events loses nothing and repeats nothing.
 */
export class TurnFollower {
  readonly #prompt: string;
  /** How much of each item has been passed on. */
  readonly #told = new Map<string, number>();
  readonly #entries = new Set<string>();
  #followsLater = false;

  constructor(prompt: string, earlier: readonly Item[]) {
    this.#prompt = prompt;
    for (const { id } of earlier) this.#told.set(id, FINISHED);
  }

  /** From now on, the turns after the prompt's own count too. */
  followLaterTurns(): void {
    this.#followsLater = true;
  }

  /** `reread`: the items come from the journal, where the same entries have other ids. */
  advance(items: readonly Item[], reread: boolean): TurnProgress[] {
    const start = items.findIndex((item) => "prompt" in item && item.prompt === this.#prompt);
    // A long turn's prompt may have left the window.
    const passed = start < 0 && this.#entries.size > 0;
    const end = items.findIndex(
      (item, index) =>
        (passed || start >= 0) &&
        index > start &&
        "prompt" in item &&
        item.prompt &&
        !("steered" in item && item.steered),
    );
    const known = reread ? new Set(this.#entries) : undefined;
    return items.slice(0, end < 0 || this.#followsLater ? undefined : end).flatMap((item, index) => {
      if (item.entry !== undefined && !this.#told.has(item.id) && known?.has(item.entry))
        this.#told.set(item.id, FINISHED);
      const inTurn = passed || (start >= 0 && index >= start);
      if (inTurn && item.entry !== undefined) this.#entries.add(item.entry);
      // A notice from the runtime's start comes before the prompt, and is not stored.
      return inTurn || (item.kind === "notice" && item.entry === undefined) ? this.#newIn(item) : [];
    });
  }

  #newIn(item: Item): TurnProgress[] {
    const told = this.#told.get(item.id);
    if (told === FINISHED || item.kind === "user") return [];
    if (item.kind === "notice") {
      this.#told.set(item.id, FINISHED);
      return [{ type: "notice", level: item.level, text: item.text }];
    }
    if (item.kind === "tool") {
      const { call, name, subject, status, text: output } = item;
      this.#told.set(item.id, status === "running" ? 0 : FINISHED);
      const started: TurnProgress[] = told === undefined ? [{ type: "tool-started", call, name, subject }] : [];
      const denied = wasDenied(item) || undefined;
      return status === "running" ? started : [...started, { type: "tool-ended", call, name, status, output, denied }];
    }
    if (item.forgotten) {
      this.#told.set(item.id, FINISHED);
      return told && item.kind === "assistant" ? [{ type: "discarded", item: item.id }] : [];
    }
    this.#told.set(item.id, item.text.length);
    const text = item.text.slice(told ?? 0);
    return text ? [{ type: item.kind === "assistant" ? "text" : "thinking", item: item.id, text }] : [];
  }
}
