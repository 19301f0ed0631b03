import type { Clock } from "../../../machines/protocol/clock.ts";
import type { Database } from "./database.ts";

/** How long a repeat is recognised. */
const KEPT_MS = 90 * 86_400_000;

/** Answers a repeated command with its first answer. A refusal is not kept: that command may be tried again. */
export class Receipts {
  readonly #database: Database;
  readonly #clock: Clock;
  readonly #logError: (message: string, error: unknown) => void;
  readonly #running = new Map<string, Promise<unknown>>();

  constructor(database: Database, clock: Clock, logError: (message: string, error: unknown) => void) {
    this.#database = database;
    this.#clock = clock;
    this.#logError = logError;
  }

  readonly once = async (id: string, run: () => Promise<unknown>): Promise<unknown> => {
    const kept = this.#database.get<{ answer: string | null }>("SELECT answer FROM receipts WHERE id = ?", id);
    if (kept) return kept.answer === null ? undefined : JSON.parse(kept.answer);
    const running = this.#running.get(id) ?? this.#runAndKeep(id, run).finally(() => this.#running.delete(id));
    this.#running.set(id, running);
    return running;
  };

  prune(): void {
    const before = this.#clock.now() - KEPT_MS;
    this.#database.run("DELETE FROM receipts WHERE at < ?", before);
    // A finished prompt has content only if a trigger caused it, and such an event can be seen again at any time.
    this.#database.run("DELETE FROM prompts WHERE state = 'done' AND accepted_at < ? AND content IS NULL", before);
  }

  async #runAndKeep(id: string, run: () => Promise<unknown>): Promise<unknown> {
    const answer = await run();
    try {
      // Syncing here would delay a prompt's turn, and a client that has its answer does not ask again.
      this.#database.runUnsynced(
        "INSERT INTO receipts VALUES (?, ?, ?)",
        id,
        JSON.stringify(answer),
        this.#clock.now(),
      );
    } catch (error) {
      // The command has run and must not be reported as failed. Commands that add something recognize a repeat by its id.
      this.#logError("A command's receipt could not be stored", error);
    }
    return answer;
  }
}
