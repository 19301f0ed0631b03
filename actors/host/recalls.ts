import type { Clock } from "../../machines/protocol/clock.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import type { Database } from "./store/database.ts";

const CANCELLED = "The prompt was cancelled.";

const keyOf = (prompt: string): string => `recalled ${prompt}`;

/**
 * The ids of prompts that a client has shown as not sent, or has cancelled. A copy may still arrive from another tab or
 * a stalled link, and must not run. The ids are kept for as long as the answers to commands.
 */
export class Recalls {
  readonly #database: Database;
  readonly #clock: Clock;
  /** The ids that could not be stored, as on a full disk. Memory is enough, since no link outlives the host. */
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

  /** Call it immediately before the prompt is accepted, with no `await` in between. */
  check(prompt: string): void {
    const stored = this.#database.get<{ answer: string }>("SELECT answer FROM receipts WHERE id = ?", keyOf(prompt));
    const reason = stored ? (JSON.parse(stored.answer) as string) : this.#unsaved.get(prompt);
    if (reason !== undefined) throw new Refusal("invalid", reason);
  }
}
