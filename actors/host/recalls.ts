import type { Clock } from "../../machines/protocol/clock.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import type { Database } from "./store/database.ts";

const CANCELLED = "The prompt was cancelled.";

const keyOf = (prompt: string): string => `recalled ${prompt}`;

/**
 * The ids of prompts that a client has shown as not sent, or has cancelled. A copy may still be on its way, from
 * another tab or on a link that stalled, and must not run. They are kept as long as the answers to commands are.
 */
export class Recalls {
  readonly #database: Database;
  readonly #clock: Clock;
  /** Those that found no room, which is also a reason why prompts are refused. No copy on a link outlives the host. */
  readonly #unsaved = new Map<string, string>();

  constructor(database: Database, clock: Clock) {
    this.#database = database;
    this.#clock = clock;
  }

  add(prompt: string, reason = CANCELLED): void {
    this.#unsaved.set(prompt, reason);
    try {
      this.#database.run(
        "INSERT OR IGNORE INTO receipts VALUES (?, ?, ?)",
        keyOf(prompt),
        JSON.stringify(reason),
        this.#clock.now(),
      );
      this.#unsaved.delete(prompt);
    } catch {
      // It stays in memory.
    }
  }

  /** Call it with nothing to wait for between it and the prompt's acceptance. */
  check(prompt: string): void {
    const stored = this.#database.get<{ answer: string }>("SELECT answer FROM receipts WHERE id = ?", keyOf(prompt));
    const reason = stored ? (JSON.parse(stored.answer) as string) : this.#unsaved.get(prompt);
    if (reason !== undefined) throw new Refusal("invalid", reason);
  }
}
