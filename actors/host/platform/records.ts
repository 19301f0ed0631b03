import type { Database } from "../store/database.ts";
import type { Place } from "./package.ts";

export interface KitRecord extends Place {
  /** Known even when the folder is broken or gone. */
  readonly id: string;
  /** Where it was installed from. */
  readonly source?: string;
  /** What the user has granted, if anything. */
  readonly approvalHash?: string;
  /** The grant includes `gates`. */
  readonly gates: boolean;
}

/** The folders that the user has linked or allowed, and kits' stored values. They are in the host's store, where no clone can put any. */
export class KitRecords {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  all(): KitRecord[] {
    type Row = Pick<KitRecord, "folder" | "origin" | "id"> &
      Record<"project" | "source" | "approvalHash", string | null> & { gates: number };
    const sql =
      "SELECT folder, origin, project, kit AS id, source, seal AS approvalHash, gates FROM kit_folders ORDER BY rowid";
    return this.#database.all<Row>(sql).map(({ project, source, approvalHash, gates, ...row }) => ({
      ...row,
      project: project ?? undefined,
      source: source ?? undefined,
      approvalHash: approvalHash ?? undefined,
      gates: gates === 1,
    }));
  }

  at(folder: string | undefined): KitRecord | undefined {
    return this.all().find((record) => record.folder === folder);
  }

  /** Fields that are not given keep their recorded values. */
  put(given: Place & Pick<KitRecord, "id"> & Partial<KitRecord>): void {
    const { folder, origin, project, id, source, approvalHash, gates } = { ...this.at(given.folder), ...given };
    const values = [folder, origin, project ?? null, id, source ?? null, approvalHash ?? null, gates ? 1 : 0];
    this.#database.run("INSERT OR REPLACE INTO kit_folders VALUES (?, ?, ?, ?, ?, ?, ?)", ...values);
  }

  forget(folder: string, id: string | undefined): void {
    this.#database.transaction(() => {
      this.#database.run("DELETE FROM kit_folders WHERE folder = ?", folder);
      this.#database.run("DELETE FROM kit_values WHERE kit = ?", id ?? "");
      this.#database.run("DELETE FROM unheard_deletions WHERE kit = ?", id ?? "");
    });
  }

  value(kit: string, key: string): string | undefined {
    return this.#database.get<{ value: string }>("SELECT value FROM kit_values WHERE kit = ? AND key = ?", kit, key)
      ?.value;
  }

  kitsWith(key: string): string[] {
    return this.#database.all<{ kit: string }>("SELECT kit FROM kit_values WHERE key = ?", key).map(({ kit }) => kit);
  }

  valuesUnder(kit: string, prefix: string): [string, string][] {
    const sql = "SELECT key, value FROM kit_values WHERE kit = ?1 AND key >= ?2 AND substr(key, 1, length(?2)) = ?2";
    return this.#database.all<{ key: string; value: string }>(sql, kit, prefix).map(({ key, value }) => [key, value]);
  }

  store(kit: string, key: string, value: string | undefined): void {
    if (value === undefined) this.#database.run("DELETE FROM kit_values WHERE kit = ? AND key = ?", kit, key);
    else this.#database.run("INSERT OR REPLACE INTO kit_values VALUES (?, ?, ?)", kit, key, value);
  }
}
