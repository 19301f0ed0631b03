// Makes a salvaged store safe to use: a row that may be out of date must not repeat work or restore a permission.
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { AccessLevel, titleOf } from "../../../../machines/protocol/prompt.ts";
import { piJournal } from "../../../pi/journal/journal.ts";
import { summarize } from "../../../pi/journal/summary.ts";
import { newSessionPath, type PiLocations } from "../../../pi/locations.ts";
import type { Database } from "../database.ts";
import { ThreadTable } from "../thread-table.ts";
import { ACCESS_WHEN_UNKNOWN, accessLostAt } from "../unknown-access.ts";
import type { Repair } from "./report.ts";
import type { TableSalvage } from "./table-salvage.ts";

/** A transcript whose thread's row is lost can still be read, but nothing says which agent wrote it. */
const UNKNOWN_RUNTIME = "unknown";
const IN_LIST = "IN (SELECT value FROM json_each(?))";

/** Where the session files of Pi's threads are. */
export interface SessionFolders {
  readonly pi: PiLocations;
  readonly trash: string;
}

interface Salvaged {
  readonly database: Database;
  readonly now: number;
  readonly folders: SessionFolders;
  readonly isComplete: (table: string) => boolean;
  /** The first key column of each row that may be out of date. */
  readonly oldIn: (table: string) => string[];
}

function idsOf(database: Database, sql: string, ...parameters: string[]): string[] {
  return database.all<{ id: string }>(sql, ...parameters).map(({ id }) => id);
}

/** Gives a row to each transcript and each session file in the trash that has lost its own. */
function recreateThreads({ database, now, folders }: Salvaged): string[] {
  const table = new ThreadTable(database);
  const transcripts = idsOf(database, "SELECT thread AS id FROM transcript_items EXCEPT SELECT id FROM threads");
  for (const id of transcripts) {
    const sql = "SELECT item ->> 'text' AS text FROM transcript_items WHERE thread = ? ORDER BY number LIMIT 1";
    const title = titleOf(database.get<{ text: string | null }>(sql, id)?.text ?? "");
    table.add({ id, runtime: UNKNOWN_RUNTIME, journal: id, cwd: homedir(), title, updatedAt: now });
  }
  const names = existsSync(folders.trash) ? readdirSync(folders.trash).filter((name) => name.endsWith(".jsonl")) : [];
  const trashed = names.flatMap((name) => {
    const id = basename(name, ".jsonl");
    if (table.get(id)) return [];
    try {
      const { cwd, name: title, firstPrompt = "", updatedAt } = summarize(join(folders.trash, name), 0);
      const journal = newSessionPath(folders.pi, id, cwd, new Date(updatedAt).toISOString());
      return [{ id, runtime: "pi", journal, cwd, title: title ?? titleOf(firstPrompt), updatedAt }];
    } catch {
      // It is not a session file, and stays where it is.
      return [];
    }
  });
  for (const thread of trashed) table.add(thread);
  return [...transcripts, ...trashed.map(({ id }) => id)];
}

/** Returns the threads that are restricted from now on. */
function reconcileThreads(salvaged: Salvaged): string[] {
  const { database, now, folders, isComplete, oldIn } = salvaged;
  if (!isComplete("threads") || !isComplete("memos")) accessLostAt(database).write(now);
  const garbled = idsOf(
    database,
    `SELECT id FROM threads WHERE access NOT ${IN_LIST}`,
    JSON.stringify(AccessLevel.options),
  );
  const unsure = [
    ...new Set([...oldIn("threads"), ...garbled, ...(isComplete("threads") ? [] : recreateThreads(salvaged))]),
  ];
  const table = new ThreadTable(database);
  // A purge may have been cut short before it replaced the backups.
  const deleted =
    "SELECT id FROM (SELECT id FROM threads UNION SELECT thread FROM prompts) JOIN deleted_names ON name = id";
  for (const id of idsOf(database, deleted)) table.remove(id);
  for (const id of unsure) {
    const reset = "turn_mark = NULL, turn_prompt = NULL, outcome = NULL, unfinished = 0, resume_at_reset = 0";
    database.run(`UPDATE threads SET access = ?, ${reset} WHERE id = ?`, ACCESS_WHEN_UNKNOWN, id);
    // It may have been deleted or restored since. Where its session file lies tells which.
    const record = table.get(id);
    if (record?.runtime !== "pi") continue;
    if (existsSync(record.journal)) table.setTrashed(id, null);
    else if (existsSync(join(folders.trash, `${id}.jsonl`))) table.setTrashed(id, now);
  }
  if (!isComplete("threads")) {
    // A wrong date must not end a thread's time in the trash early.
    database.run("UPDATE threads SET trashed_at = ? WHERE trashed_at IS NOT NULL", now);
    database.run("UPDATE threads SET parent = NULL WHERE parent NOT IN (SELECT id FROM threads)");
    // The conversations of those threads can be imported again.
    database.run(
      "DELETE FROM transcript_names WHERE thread NOT IN (SELECT id FROM threads WHERE runtime != ?)",
      UNKNOWN_RUNTIME,
    );
    // So that the indexer reads every session file again, and finds the threads that are missing.
    database.run("DELETE FROM journal_files");
  }
  return unsure.filter((id) => table.get(id));
}

/** The prompts that a thread's journal holds, or `undefined` if the journal may have gaps or cannot be found. */
function promptsThatRan({ database, folders, isComplete }: Salvaged, thread: string): Set<string> | undefined {
  const record = new ThreadTable(database).get(thread);
  if (record?.runtime === "pi") {
    const path = [record.journal, join(folders.trash, `${thread}.jsonl`)].find((candidate) => existsSync(candidate));
    return path === undefined ? undefined : new Set(piJournal(folders.pi).promptsSince(path, 0));
  }
  const sql = "SELECT item ->> 'prompt' AS id FROM transcript_items WHERE thread = ?";
  return record && isComplete("transcript_items") ? new Set(idsOf(database, sql, thread)) : undefined;
}

/** Nothing runs automatically in a thread whose state is in doubt, and a prompt that may have run never runs again. */
function reconcilePrompts(salvaged: Salvaged, unsureThreads: readonly string[]): Pick<Repair, "held" | "dropped"> {
  const { database, oldIn } = salvaged;
  const old = new Set(oldIn("prompts"));
  const sql = `
    SELECT id, thread, state FROM prompts WHERE state != 'done'
    AND (id ${IN_LIST} OR thread ${IN_LIST} OR thread NOT IN (SELECT id FROM threads))`;
  type Row = { id: string; thread: string; state: string };
  const doubtful = database.all<Row>(sql, JSON.stringify([...old]), JSON.stringify(unsureThreads));
  const [held, dropped]: [string[], string[]] = [[], []];
  const finish = (id: string, kind: string): void =>
    void database.run(
      "UPDATE prompts SET state = 'done', content = iif(content ->> 'cause' IS NULL, NULL, json_object('cause', content ->> 'cause')), fate = json_object('kind', ?) WHERE id = ?",
      kind,
      id,
    );
  for (const [thread, prompts] of Map.groupBy(doubtful, (prompt) => prompt.thread)) {
    const ran = promptsThatRan(salvaged, thread);
    for (const { id, state } of prompts) {
      if (ran?.has(id)) finish(id, "completed");
      else if (ran || (state !== "sent" && !old.has(id))) {
        database.run("UPDATE prompts SET state = 'held' WHERE id = ?", id);
        held.push(thread);
      } else {
        finish(id, "withdrawn");
        dropped.push(thread);
      }
    }
  }
  return { held, dropped };
}

/** `database` is in today's format by now. */
export function reconcile(
  database: Database,
  tables: readonly TableSalvage[],
  folders: SessionFolders,
  now: number,
): Pick<Repair, "restricted" | "held" | "dropped"> {
  const named = (name: string): TableSalvage | undefined => tables.find(({ schema }) => schema.name === name);
  const oldIn = (name: string): string[] => named(name)?.old.map(([first]) => String(first)) ?? [];
  const salvaged: Salvaged = { database, now, folders, oldIn, isComplete: (name) => named(name)?.isComplete ?? true };

  // The grant may have been withdrawn. The row stays, so that calls are refused until a gating kit is allowed again.
  database.run(`UPDATE kit_folders SET seal = NULL WHERE folder ${IN_LIST}`, JSON.stringify(oldIn("kit_folders")));
  // Network access may have been switched off.
  if (oldIn("memos").includes("network")) database.run("DELETE FROM memos WHERE key = 'network'");
  const restricted = reconcileThreads(salvaged);
  return { restricted, ...reconcilePrompts(salvaged, restricted) };
}
