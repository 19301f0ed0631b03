import { existsSync, readdirSync, type Stats, statSync } from "node:fs";
import { sep } from "node:path";
import { titleOf } from "../../machines/protocol/prompt.ts";
import { messageOf } from "../../machines/protocol/refusal.ts";
import { threadId } from "../../machines/protocol/thread.ts";
import type { Database } from "../host/store/database.ts";
import { Deletions } from "../host/store/deletions.ts";
import { ACCESS_WHEN_UNKNOWN, accessLostAt } from "../host/store/unknown-access.ts";
import { type SessionSummary, summarize } from "../pi/journal/summary.ts";
import { isFolder } from "../system/folders.ts";

/** A time further ahead than this was taken from a wrong clock. */
const CLOCK_SLACK_MS = 60_000;

export interface SessionFile {
  readonly path: string;
  readonly size: number;
  readonly modifiedAt: number;
}

export function isSessionPath(path: string): boolean {
  return path.endsWith(".jsonl");
}

export function stampOf(path: string): SessionFile | undefined {
  let stats: Stats | undefined;
  try {
    stats = statSync(path);
  } catch {
    return undefined;
  }
  return stats.isFile() ? { path, size: stats.size, modifiedAt: stats.mtimeMs } : undefined;
}

/** The session files in the roots and in the folders directly inside them, and the folders that cannot be read. */
export function sessionPaths(roots: readonly string[]): { paths: string[]; unreadable: Map<string, string> } {
  const unreadable = new Map<string, string>();
  const namesIn = (folder: string): string[] => {
    try {
      return readdirSync(folder).map((name) => `${folder}${sep}${name}`);
    } catch (error) {
      unreadable.set(folder, messageOf(error));
      return [];
    }
  };
  const paths = roots
    .flatMap(namesIn)
    .flatMap((path) => (!isSessionPath(path) && isFolder(path) ? namesIn(path) : path));
  return { paths: paths.filter(isSessionPath), unreadable };
}

interface Known {
  readonly size: number;
  readonly modifiedAt: number;
  readonly thread: string | null;
}

/** Keeps the store's thread rows in step with the session files. */
export class Listing {
  readonly #store: Database;

  constructor(store: Database) {
    this.#store = store;
  }

  isCurrent({ path, size, modifiedAt }: SessionFile): boolean {
    const known = this.#known(path);
    return known?.size === size && known.modifiedAt === modifiedAt;
  }

  /** Every path that the store expects a file at. */
  *expectedPaths(): Generator<string> {
    const sql =
      "SELECT path FROM journal_files UNION SELECT journal FROM threads WHERE trashed_at IS NULL AND runtime = 'pi'";
    for (const { path } of this.#store.each<{ path: string }>(sql)) yield path;
  }

  /** Reads the files, and returns the threads whose rows it wrote. Reading comes first, so the host never waits for it. */
  add(files: readonly SessionFile[]): string[] {
    const read = files.map((file) => {
      try {
        return { file, summary: this.#summarize(file) };
      } catch (error) {
        return { file, problem: messageOf(error).replace(`${file.path} is `, "") };
      }
    });
    return this.#store.transaction(() =>
      read.flatMap(({ file, summary, problem = summary && this.#clash(file, summary) }) => {
        const listed = problem === undefined && summary?.hasContent ? summary : undefined;
        this.#store.run(
          "INSERT OR REPLACE INTO journal_files VALUES (?, ?, ?, ?, ?)",
          file.path,
          file.size,
          file.modifiedAt,
          listed?.id,
          problem,
        );
        if (listed) this.#writeRow(file, listed);
        return listed?.id ?? [];
      }),
    );
  }

  /** Forgets files that are gone, and returns their threads. Whether a thread goes too is the host's decision. */
  remove(paths: readonly string[]): string[] {
    const gone = JSON.stringify(paths);
    this.#store.run("DELETE FROM journal_files WHERE path IN (SELECT value FROM json_each(?))", gone);
    return this.#store
      .all<{ id: string }>("SELECT id FROM threads WHERE journal IN (SELECT value FROM json_each(?))", gone)
      .map(({ id }) => id);
  }

  noteProblem(path: string, problem: string): void {
    this.#store.run("INSERT OR REPLACE INTO journal_files VALUES (?, -1, 0, NULL, ?)", path, problem);
  }

  /** The files that were skipped, to check again: they may be readable now, or their duplicate may be gone. */
  takeSkipped(): string[] {
    return this.#store
      .all<{ path: string }>("DELETE FROM journal_files WHERE problem IS NOT NULL RETURNING path")
      .map(({ path }) => path);
  }

  #known(path: string): Known | undefined {
    return this.#store.get("SELECT size, modified_at AS modifiedAt, thread FROM journal_files WHERE path = ?", path);
  }

  #summarize(file: SessionFile): SessionSummary {
    const known = this.#known(file.path);
    const hasRow = known?.thread && this.#store.get("SELECT 1 FROM threads WHERE id = ? AND title != ''", known.thread);
    const summary = summarize(file.path, hasRow && file.size > known.size ? known.size : 0);
    if (!threadId.safeParse(summary.id).success)
      throw new Error(`its id ${JSON.stringify(summary.id.slice(0, 200))} cannot name a thread`);
    return summary;
  }

  /** Of two files with the same id, the one that Pi named after it is the session, and the other is a copy. */
  #clash({ path }: SessionFile, { id, hasContent }: SessionSummary): string | undefined {
    if (new Deletions(this.#store).includes(id)) return "it is a copy of a thread that was permanently deleted";
    const other = this.#store.get<{ journal: string }>("SELECT journal FROM threads WHERE id = ?", id)?.journal;
    if (!hasContent || other === undefined || other === path || !existsSync(other)) return undefined;
    const ending = `_${id}.jsonl`;
    if (!path.endsWith(ending) || other.endsWith(ending)) return `it has the same session id as ${other}`;
    this.noteProblem(other, `it has the same session id as ${path}`);
    return undefined;
  }

  #writeRow({ path }: SessionFile, { id, cwd, name, firstPrompt, startedAt, updatedAt }: SessionSummary): void {
    const title = name ?? (firstPrompt === undefined ? undefined : titleOf(firstPrompt));
    // A time from a clock that was ahead says nothing of what has happened since the row was written.
    const usedAt = updatedAt > Date.now() + CLOCK_SLACK_MS ? 0 : updatedAt;
    // The conversation has gone on elsewhere, so how its last turn here ended no longer matters.
    const movedOn = "id = ? AND updated_at < ? AND turn_mark IS NULL AND outcome IS NOT NULL";
    this.#store.run(
      `UPDATE threads SET outcome = NULL, unfinished = 0, resume_at_reset = 0 WHERE ${movedOn}`,
      id,
      usedAt,
    );
    // The thread may have had a row, and an access level, that a damaged store has lost.
    const lostAt = accessLostAt(this.#store).read();
    const isNewer = lostAt === undefined || (startedAt > lostAt && startedAt <= Date.now() + CLOCK_SLACK_MS);
    const access = isNewer ? "default" : ACCESS_WHEN_UNKNOWN;
    // The folder is set once: the user may since have pointed the thread at another.
    const sql = `
      INSERT INTO threads (id, runtime, journal, cwd, title, updated_at, access) VALUES (?1, 'pi', ?2, ?3, coalesce(?4, ''), ?5, ?7)
      ON CONFLICT DO UPDATE SET journal = ?2, title = coalesce(?4, title), updated_at = max(updated_at, ?6) WHERE trashed_at IS NULL`;
    this.#store.run(sql, id, path, cwd, title, updatedAt, usedAt, access);
  }
}
