// Notices from its file alone that a conversation has gone on in the agent's own program, and then imports it again.
import { statSync } from "node:fs";
import { glob } from "node:fs/promises";
import { basename, join } from "node:path";
import { linesBackward } from "../../system/lines.ts";
import { paced } from "../../system/paced.ts";
import type { Database } from "../store/database.ts";
import { Transcript } from "../store/transcripts.ts";
import { isOutdated } from "./imported-thread.ts";
import { importConversations, type ImportTarget } from "./importer.ts";
import { ranInTau } from "./merge-history.ts";
import type { AgentRuntime } from "./runtime.ts";

/** A prompt waits for the reading. */
const DEADLINE_MS = 30_000;

export interface HistoryFiles {
  readonly home: string;
  /** The manifest's `historyFile`. */
  readonly pattern: string;
}

/** The files that were found before, since a search reads every folder of the agent's history. "" stands for none. */
const foundPaths = new Map<string, string>();

/** When each file had last been modified as a sweep looked at it. */
const sweptAt = new Map<string, number>();

function modifiedAt(path: string | undefined): number {
  return !path ? 0 : Math.round(statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
}

async function fileOf({ home, pattern }: HistoryFiles, conversation: string): Promise<string | undefined> {
  if (!/^[\w-]+$/.test(conversation)) return undefined;
  const key = join(home, conversation);
  if (modifiedAt(foundPaths.get(key)) > 0) return foundPaths.get(key);
  const names = await Array.fromAsync(glob(pattern.replace("{id}", conversation), { cwd: home }));
  const [newest] = names.map((name) => join(home, name)).toSorted((a, b) => modifiedAt(b) - modifiedAt(a));
  if (newest) foundPaths.set(key, newest);
  return newest;
}

/** When the thread's last turn ended, if that turn ran in Tau. */
function endOfOwnTurn(transcript: Transcript): number | undefined {
  let end = 0;
  for (const item of transcript.before(Number.MAX_SAFE_INTEGER)) {
    end = Math.max(end, item.at, (item.kind === "tool" && item.endedAt) || 0);
    if (ranInTau(item)) return end;
    if (item.kind === "user") break;
  }
  return undefined;
}

function hasPromptAfter(path: string, time: number): boolean {
  for (const { bytes } of linesBackward(path)) {
    const line = bytes.toString();
    if (line.includes('"role":"user"')) return Date.parse(/"timestamp":"([^"]+)"/.exec(line)?.[1] ?? "") > time;
  }
  return false;
}

/** Whether the file may have turns that the thread lacks. The program that Tau runs writes to it too, even as it exits. */
export async function hasOutsideChanges(transcript: Transcript, files: HistoryFiles): Promise<boolean> {
  const { conversation: id } = transcript.facts;
  const path = id && (await fileOf(files, id));
  if (!id || !path || !isOutdated(transcript, { id, updatedAt: modifiedAt(path) })) return false;
  const end = endOfOwnTurn(transcript);
  return end === undefined || path.endsWith(".zst") || hasPromptAfter(path, end);
}

export async function followOutside(
  runtime: Pick<AgentRuntime, "id" | "askOnce">,
  target: ImportTarget,
  thread: string,
  files: HistoryFiles,
): Promise<void> {
  const transcript = new Transcript(target.database, thread);
  const { conversation } = transcript.facts;
  if (!conversation || !(await hasOutsideChanges(transcript, files))) return;
  const { problems } = await importConversations(runtime, target, [conversation], DEADLINE_MS);
  if (problems.length > 0) throw new Error(problems.join(" "));
}

/** The conversations of the threads that are neither working nor in the trash. */
export function restingConversations(database: Database): { runtime: string; thread: string; conversation: string }[] {
  return database.all(`
    SELECT runtime, id AS thread, facts ->> 'conversation' AS conversation FROM transcripts JOIN threads ON id = thread
    WHERE trashed_at IS NULL AND turn_mark IS NULL AND facts ->> 'conversation' IS NOT NULL`);
}

/** Finds many files with one search. A file's name ends in its conversation's id, before the extension. */
async function findFiles({ home, pattern }: HistoryFiles, conversations: ReadonlySet<string>): Promise<void> {
  const found = new Map<string, string>();
  for await (const name of glob(pattern.replace("{id}", "*"), { cwd: home })) {
    const parts = basename(name).replace(/\..*/, "").split("-");
    const id = parts.map((_, at) => parts.slice(at).join("-")).find((end) => conversations.has(end));
    const path = join(home, name);
    if (id && (!found.has(id) || modifiedAt(path) > modifiedAt(found.get(id)))) found.set(id, path);
  }
  for (const id of conversations) foundPaths.set(join(home, id), found.get(id) ?? "");
}

/** As `followOutside`, for many threads of one runtime. A file that has not changed since the last time costs one `stat`. */
export async function followAllOutside(
  runtime: Pick<AgentRuntime, "id" | "askOnce">,
  target: ImportTarget,
  threads: readonly { thread: string; conversation: string }[],
  files: HistoryFiles,
): Promise<void> {
  const keyOf = (conversation: string): string => join(files.home, conversation);
  const touched: (typeof threads)[number][] = [];
  const unfound = new Set<string>();
  for await (const entry of paced(threads)) {
    const path = foundPaths.get(keyOf(entry.conversation));
    const time = modifiedAt(path);
    if (path !== "" && time === 0) unfound.add(entry.conversation);
    if (path !== "" && time !== sweptAt.get(keyOf(entry.conversation))) touched.push(entry);
  }
  if (unfound.size > 0) await findFiles(files, unfound);
  const changed: string[] = [];
  for await (const { thread, conversation } of paced(touched)) {
    const time = modifiedAt(foundPaths.get(keyOf(conversation)));
    if (time === 0) continue;
    // A file that cannot be read is tried again when it changes, or when its thread is opened.
    sweptAt.set(keyOf(conversation), time);
    if (await hasOutsideChanges(new Transcript(target.database, thread), files)) changed.push(conversation);
  }
  const { problems } = await importConversations(runtime, target, changed);
  if (problems.length > 0) throw new Error(problems.join(" "));
}
