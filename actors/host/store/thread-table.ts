import { sep } from "node:path";
import * as z from "zod/mini";
import type { Statuses } from "../../../machines/protocol/kit-status.ts";
import type { AccessLevel, Outcome } from "../../../machines/protocol/prompt.ts";
import type { Priority } from "../../../machines/protocol/thread.ts";
import type { Progress } from "../../../machines/protocol/todos.ts";
import type { Database } from "./database.ts";
import { Memo } from "./memos.ts";

export interface NewThread {
  readonly id: string;
  readonly runtime: string;
  readonly journal: string;
  readonly cwd: string;
  /** The real paths of the folders that it works in besides `cwd`. */
  readonly addedFolders?: readonly string[];
  readonly title: string;
  readonly updatedAt: number;
  readonly access?: AccessLevel;
  readonly parent?: string | null;
  readonly priority?: Priority;
}

export interface ThreadRecord extends Required<NewThread> {
  /** Where the journal ended when the open turn began. Set for as long as a turn is open: the turn marker. */
  readonly turnMark: number | null;
  readonly turnPrompt: string | null;
  readonly outcome?: Outcome;
  /** The runtime took up the last turn and did not finish it. */
  readonly unfinished: boolean;
  readonly resumeAtReset: boolean;
  readonly trashedAt: number | null;
  readonly queued: number;
  readonly held: number;
  /** Of its to-do list, as last counted. */
  readonly progress?: Progress;
  readonly statuses?: Statuses;
}

type Row = Omit<ThreadRecord, "outcome" | "unfinished" | "resumeAtReset" | "progress" | "statuses" | "addedFolders"> & {
  statuses: string | null;
  addedFolders: string;
  progress: string | null;
  outcome: string | null;
  unfinished: number;
  resumeAtReset: number;
};

const SELECT = `
  SELECT id, runtime, journal, cwd, added_folders AS addedFolders, title, access, parent, priority, updated_at AS updatedAt, turn_mark AS turnMark, turn_prompt AS turnPrompt,
    outcome, unfinished, resume_at_reset AS resumeAtReset, trashed_at AS trashedAt,
    (SELECT count(*) FROM prompts WHERE thread = threads.id AND state != 'done' AND state != 'sent') AS queued,
    (SELECT count(*) FROM prompts WHERE thread = threads.id AND state != 'done' AND state = 'held') AS held,
    (SELECT value FROM memos WHERE key = 'progress/' || threads.id) AS progress,
    (SELECT value FROM memos WHERE key = 'statuses/' || threads.id) AS statuses
  FROM threads`;

const promptIds = z.array(z.string());

function recordOf(row: Row): ThreadRecord {
  const outcome = row.outcome === null ? undefined : (JSON.parse(row.outcome) as Outcome);
  const progress = row.progress === null ? undefined : (JSON.parse(row.progress) as Progress);
  const addedFolders = JSON.parse(row.addedFolders) as string[];
  return {
    ...row,
    addedFolders,
    outcome,
    progress,
    statuses: row.statuses === null ? undefined : (JSON.parse(row.statuses) as Statuses),
    unfinished: row.unfinished === 1,
    resumeAtReset: row.resumeAtReset === 1,
  };
}

/** Every thread that the host knows of: those it made, and those the indexer found. */
export class ThreadTable {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  get(id: string): ThreadRecord | undefined {
    return this.#select("WHERE id = ?", id)[0];
  }

  newestFirst(
    limit: number,
    after = { updatedAt: Number.MAX_SAFE_INTEGER, id: "" },
    folders?: readonly string[],
    children = false,
    also: readonly string[] = [],
  ): ThreadRecord[] {
    const rest =
      "WHERE trashed_at IS NULL AND (?5 OR parent IS NULL) AND (updated_at, id) < (?1, ?2) AND (?3 = 'null' OR cwd IN (SELECT value FROM json_each(?3)) OR id IN (SELECT value FROM json_each(?6))) ORDER BY updated_at DESC, id DESC LIMIT ?4";
    return this.#select(
      rest,
      after.updatedAt,
      after.id,
      JSON.stringify(folders ?? null),
      limit,
      Number(children),
      JSON.stringify(also),
    );
  }

  /** The thread that was last used in a folder, or below it. */
  latestIn(folder: string): string | undefined {
    const sql = `
      SELECT id FROM threads WHERE trashed_at IS NULL AND (cwd = ?1 OR substr(cwd, 1, length(?2)) = ?2)
      ORDER BY updated_at DESC, id DESC LIMIT 1`;
    return this.#database.get<{ id: string }>(sql, folder, folder + sep)?.id;
  }

  withStatuses(): string[] {
    const sql = "SELECT substr(key, 10) AS id FROM memos WHERE key > 'statuses/' AND key < 'statuses0'";
    return this.#database.all<{ id: string }>(sql).map(({ id }) => id);
  }

  /** Whether no thread has been sent a prompt through Tau. */
  isUnused(): boolean {
    const sql = "SELECT 1 FROM prompts UNION ALL SELECT 1 FROM threads WHERE outcome IS NOT NULL LIMIT 1";
    return this.#database.get(sql) === undefined;
  }

  withAddedFolders(): ThreadRecord[] {
    return this.#select("WHERE added_folders != '[]'");
  }

  /** That thread, or else any that works in the folder, if it or one of its waiting prompts has the access level `sandbox`. */
  sandboxed(folder: string, id = ""): ThreadRecord | undefined {
    const rest = `
      WHERE iif(?2 = '', cwd = ?1 OR substr(cwd, 1, length(?3)) = ?3 OR ?1 IN (SELECT value FROM json_each(added_folders)), id = ?2)
        AND (access = 'sandbox' OR id IN (SELECT thread FROM prompts WHERE state != 'done' AND content ->> 'access' = 'sandbox'))
      ORDER BY updated_at DESC LIMIT 1`;
    return this.#select(rest, folder, id, folder + sep)[0];
  }

  trashed(): ThreadRecord[] {
    return this.#select("WHERE trashed_at IS NOT NULL ORDER BY trashed_at DESC");
  }

  /** The threads that need their actor as soon as the host starts. */
  withOpenWork(): string[] {
    const sql = `
      SELECT id FROM threads WHERE turn_mark IS NOT NULL OR resume_at_reset
      UNION SELECT thread FROM prompts WHERE state != 'done' AND state != 'held'`;
    return this.#database.all<{ id: string }>(sql).map(({ id }) => id);
  }

  queuedAttachments(): Set<string> {
    const sql = "SELECT value ->> 'id' AS id FROM prompts, json_each(content, '$.attachments') WHERE state != 'done'";
    return new Set(this.#database.all<{ id: string }>(sql).map(({ id }) => id));
  }

  journals(): Pick<NewThread, "id" | "runtime" | "cwd" | "journal">[] {
    return this.#database.all("SELECT id, runtime, cwd, journal FROM threads WHERE trashed_at IS NULL");
  }

  projects(): { path: string; threads: number }[] {
    const sql =
      "SELECT cwd AS path, sum(parent IS NULL) AS threads FROM threads WHERE trashed_at IS NULL GROUP BY cwd ORDER BY max(updated_at) DESC";
    return this.#database.all(sql);
  }

  /** The indexer may have been first to see the new journal. */
  add(thread: NewThread): void {
    const { id, runtime, journal, cwd, title, updatedAt, access = "default", parent, priority = "normal" } = thread;
    const sql = `
      INSERT INTO threads (id, runtime, journal, cwd, title, updated_at, access, parent, priority, added_folders)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
      ON CONFLICT DO UPDATE SET title = excluded.title, updated_at = excluded.updated_at, access = excluded.access,
        parent = excluded.parent, priority = excluded.priority, added_folders = excluded.added_folders`;
    const added = JSON.stringify(thread.addedFolders ?? []);
    this.#database.run(sql, id, runtime, journal, cwd, title, updatedAt, access, parent ?? null, priority, added);
  }

  /** The threads in which a device has a prompt that waits or runs. */
  withPromptsFrom(device: string): string[] {
    const sql = "SELECT DISTINCT thread FROM prompts WHERE state != 'done' AND sender = ?";
    return this.#database.all<{ thread: string }>(sql, device).map(({ thread }) => thread);
  }

  /**
   * The threads that run a device's prompt, or whose last prompt came from it. Work that continues there without a new
   * prompt, as after a restart or a sub-agent's report, still belongs to that device.
   */
  workingFor(device: string): string[] {
    const sql = `
      SELECT thread FROM prompts
      WHERE sender IS NOT NULL AND state != 'held' AND fate ->> 'kind' IS NOT 'withdrawn' GROUP BY thread
      HAVING coalesce(max(sender = ?1) FILTER (WHERE state = 'sent'), max(rowid) = max(rowid) FILTER (WHERE sender = ?1))`;
    return this.#database.all<{ thread: string }>(sql, device).map(({ thread }) => thread);
  }

  rename(id: string, title: string): void {
    this.#database.run("UPDATE threads SET title = ? WHERE id = ?", title, id);
  }

  /** Lists show it without reading the thread's journal. */
  setProgress(id: string, progress: Progress | undefined): void {
    this.#setMemo(`progress/${id}`, progress);
  }

  /** The prompts that were queued when the thread's turn was told to stop, until the end of that turn is stored. */
  queuedAtStop(id: string): string[] | undefined {
    return new Memo(this.#database, `stop/${id}`, promptIds).read();
  }

  setQueuedAtStop(id: string, prompts: readonly string[] | undefined): void {
    this.#setMemo(`stop/${id}`, prompts);
  }

  setStatuses(id: string, statuses: Statuses): void {
    this.#setMemo(`statuses/${id}`, Object.keys(statuses).length > 0 ? statuses : undefined);
  }

  /** The threads that are not in the trash and whose ids start with that text. */
  startingWith(start: string, limit: number): ThreadRecord[] {
    return this.#select("WHERE id >= ?1 AND id < ?1 || '~' AND trashed_at IS NULL ORDER BY id LIMIT ?2", start, limit);
  }

  setAddedFolders(id: string, folders: readonly string[]): void {
    this.#database.run("UPDATE threads SET added_folders = ? WHERE id = ?", JSON.stringify(folders), id);
  }

  setJournal(id: string, journal: string): void {
    this.#database.run("UPDATE threads SET journal = ? WHERE id = ?", journal, id);
  }

  /** Folders inside the project move with it. Returns the threads that moved. */
  relocate(from: string, to: string, separator: string): string[] {
    const sql = `
      UPDATE threads SET cwd = ?2 || substr(cwd, length(?1) + 1)
      WHERE cwd = ?1 OR substr(cwd, 1, length(?1) + 1) = ?1 || ?3 RETURNING id`;
    const moves = (path: string): boolean => (path + separator).startsWith(from + separator);
    return this.#database.transaction(() => {
      const moved = new Set(this.#database.all<{ id: string }>(sql, from, to, separator).map(({ id }) => id));
      for (const { id, cwd, addedFolders } of this.withAddedFolders()) {
        if (!moved.has(id) && !addedFolders.some(moves)) continue;
        const folders = new Set(addedFolders.map((path) => (moves(path) ? to + path.slice(from.length) : path)));
        folders.delete(cwd);
        this.setAddedFolders(id, [...folders]);
        moved.add(id);
      }
      return [...moved];
    });
  }

  setTrashed(id: string, at: number | null): void {
    this.#database.run("UPDATE threads SET trashed_at = ?, resume_at_reset = 0 WHERE id = ?", at, id);
  }

  remove(id: string): void {
    this.#database.transaction(() => {
      this.#database.run("DELETE FROM prompts WHERE thread = ?", id);
      this.setProgress(id, undefined);
      this.setStatuses(id, {});
      this.setQueuedAtStop(id, undefined);
      // Otherwise no list would show its children any more.
      this.#database.run("UPDATE threads SET parent = NULL WHERE parent = ?", id);
      this.#database.run("DELETE FROM threads WHERE id = ?", id);
    });
  }

  #setMemo(key: string, value: unknown): void {
    if (value) this.#database.run("INSERT OR REPLACE INTO memos VALUES (?, ?)", key, JSON.stringify(value));
    else this.#database.run("DELETE FROM memos WHERE key = ?", key);
  }

  #select(rest: string, ...parameters: (string | number)[]): ThreadRecord[] {
    return this.#database.all<Row>(`${SELECT} ${rest}`, ...parameters).map(recordOf);
  }
}
