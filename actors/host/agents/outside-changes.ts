// Notices from its file alone that a conversation has gone on in the agent's own program, and then imports it again.
import { statSync } from "node:fs";
import { glob } from "node:fs/promises";
import { join } from "node:path";
import { linesBackward } from "../../system/lines.ts";
import { Transcript } from "../store/transcripts.ts";
import { isOutdated } from "./imported-thread.ts";
import { importConversations, type ImportTarget } from "./importer.ts";
import { ranInTau } from "./merge-history.ts";
import type { AgentRuntime } from "./runtime.ts";

/** A prompt waits for the reading. */
const DEADLINE_MS = 30_000;

interface HistoryFiles {
  readonly home: string;
  /** The manifest's `historyFile`. */
  readonly pattern: string;
}

/** The files that were found before, since a search reads every folder of the agent's history. */
const foundPaths = new Map<string, string>();

function modifiedAt(path: string | undefined): number {
  return path === undefined ? 0 : Math.round(statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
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
