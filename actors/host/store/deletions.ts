import type { Database } from "./database.ts";
import { ThreadTable } from "./thread-table.ts";

/** What the store keeps of threads that were deleted for good: their ids, and nothing of their text. */
export class Deletions {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** `name` is a thread's id, or an agent's own name for a conversation. */
  includes(name: string): boolean {
    return this.#database.get("SELECT 1 FROM deleted_names WHERE name = ?", name) !== undefined;
  }

  /** Removes a thread's rows, and keeps an import or the indexer from bringing it back. */
  removeThread(id: string): void {
    const database = this.#database;
    database.transaction(() => {
      const names = "SELECT name FROM transcript_names WHERE thread = ?1 UNION SELECT ?1";
      database.run(`INSERT OR IGNORE INTO deleted_names ${names}`, id);
      // A stored answer can quote any thread's prompt, so the text goes. The ids stay, so that no command acts twice.
      const quotes = "at <= (SELECT trashed_at FROM threads WHERE id = ?1) OR instr(answer, json_quote(?1))";
      database.run(`UPDATE receipts SET answer = NULL WHERE answer IS NOT NULL AND (${quotes})`, id);
      new ThreadTable(database).remove(id);
    });
  }

  addUndelivered(kit: string, thread: string): void {
    this.#database.run("INSERT OR IGNORE INTO unheard_deletions VALUES (?, ?)", kit, thread);
  }

  /** The deletions that a kit has yet to act on. */
  unheard(): { kit: string; thread: string }[] {
    return this.#database.all("SELECT kit, thread FROM unheard_deletions");
  }

  heard(deletions: readonly { kit: string; thread: string }[]): void {
    const sql = "DELETE FROM unheard_deletions WHERE kit = ? AND thread = ?";
    this.#database.transaction(() => deletions.forEach(({ kit, thread }) => this.#database.run(sql, kit, thread)));
  }
}
