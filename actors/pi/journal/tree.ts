import { existsSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { type Choices, DEFAULT_MODE, titleOf } from "../../../machines/protocol/prompt.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import type { StoredPrompt, TreeNode } from "../../../machines/protocol/thread.ts";
import { type Line, linesBackward, linesForward } from "../../system/lines.ts";
import { paced } from "../../system/paced.ts";
import { appendEntries, missingResults, place } from "./append.ts";
import { branchBackward, CUSTOM, type Entry, linkedEntries, parseEntry, readHeader, textOrEmpty } from "./entries.ts";
import { itemsOf } from "./items.ts";
import { choiceIn } from "./pages.ts";

/** The prompts and replies of all branches, in the order they were written. */
export async function treeNodes(path: string): Promise<TreeNode[]> {
  const nodes = new Map<string, TreeNode>();
  /** For each entry, the nearest node at or above it. */
  const nearest = new Map<string | null | undefined, string | undefined>();
  let leaf: string | undefined;
  for await (const entry of paced(linkedEntries(path))) {
    const parent = nearest.get(entry.parentId);
    const said = itemsOf(entry).find((item) => item.kind === "user" || item.kind === "assistant");
    if (said)
      nodes.set(entry.id, {
        entry: entry.id,
        parent: parent ?? null,
        role: said.kind === "user" ? "user" : "assistant",
        text: titleOf(said.text),
        active: false,
      });
    nearest.set(entry.id, (leaf = said ? entry.id : parent));
  }
  for (let node = nodes.get(leaf ?? ""); node && !node.active; node = nodes.get(node.parent ?? "")) node.active = true;
  return [...nodes.values()];
}

function modeEntryIn(line: Line): Entry | undefined {
  const entry = line.bytes.includes(CUSTOM.mode) ? parseEntry(line) : undefined;
  return entry?.customType === CUSTOM.mode ? entry : undefined;
}

/** A thread keeps its mode when it moves to another branch, so a prompt ran in the last mode before it in the file. */
async function modeBefore(path: string, end: number): Promise<string> {
  for await (const line of paced(linesBackward(path, end))) {
    const entry = modeEntryIn(line);
    if (entry) return textOrEmpty(entry.data?.text) || DEFAULT_MODE;
  }
  return DEFAULT_MODE;
}

/** Pi records a change of model or thinking level on the branch, just before the prompt that brings it. */
async function choicesAt(path: string, target: string): Promise<Choices> {
  const found: Choices = {};
  for await (const { entry } of paced(branchBackward(path, Infinity, target))) {
    const { model, thinking } = choiceIn(entry);
    found.model ??= model;
    found.thinking ??= thinking;
    if (found.model && found.thinking) break;
  }
  return found;
}

export async function promptAt(path: string, target: string): Promise<StoredPrompt | undefined> {
  const [found] = branchBackward(path, Infinity, target);
  if (found?.entry.id !== target) return undefined;
  const prompt = itemsOf(found.entry).find((item) => item.kind === "user");
  return prompt && { prompt, ...(await choicesAt(path, target)), mode: await modeBefore(path, found.line.start) };
}

interface Tip {
  /** The branch's last entry, unless it has none. */
  readonly leaf?: string;
  /** The text of the prompt that the branch stops just before. */
  readonly text?: string;
}

/** Ends a branch at `target` or, where that is a prompt, just before it. Without one, it is the active branch. */
export function tipAt(path: string, target?: string): Tip {
  const [last, parent] = branchBackward(path, Infinity, target);
  if (target === undefined) return { leaf: last?.entry.id };
  if (last?.entry.id !== target) throw new Refusal("not-found", `The thread has no message ${target}.`);
  const prompt = itemsOf(last.entry).find((item) => item.kind === "user");
  return prompt ? { leaf: parent?.entry.id, text: prompt.text } : { leaf: target };
}

/** Pi goes on from a file's last entry, so the move is an entry too. The branch that is left stays in the file. */
export async function goTo(path: string, target: string): Promise<string | undefined> {
  const { leaf = null, text } = tipAt(path, target);
  appendEntries(path, [{ type: "custom", customType: CUSTOM.position }], leaf);
  return text;
}

export function positionOf(path: string): string {
  const [leaf] = branchBackward(path);
  if (!leaf) throw new Refusal("not-found", "The thread has no messages.");
  return leaf.entry.id;
}

/** Goes to just before any entry. */
export async function goBack(path: string, target: string): Promise<void> {
  const [found, parent] = branchBackward(path, Infinity, target);
  if (found?.entry.id !== target) throw new Refusal("not-found", `The thread has no message ${target}.`);
  appendEntries(path, [{ type: "custom", customType: CUSTOM.position }], parent?.entry.id ?? null);
}

export async function goForward(path: string, leaf: string): Promise<void> {
  const [found] = branchBackward(path, Infinity, leaf);
  if (found?.entry.id !== leaf) throw new Refusal("not-found", `The thread has no message ${leaf}.`);
  appendEntries(path, [{ type: "custom", customType: CUSTOM.position }], leaf);
}

/**
 * Oldest first, and one at a time, since a branch may be larger than the memory. It includes the changes of mode that
 * were made on other branches, since they hold for this one's later prompts too.
 */
async function* branchForward(path: string, leaf: string): AsyncGenerator<Entry> {
  const starts = new Set<number>();
  for await (const { line } of paced(branchBackward(path, Infinity, leaf))) starts.add(line.start);
  for await (const line of paced(linesForward(path))) {
    if (starts.size === 0) return;
    const entry = starts.delete(line.start) ? parseEntry(line) : modeEntryIn(line);
    if (entry) yield entry;
  }
}

/** Copies a branch into a new session file, which appears whole or not at all. */
export async function fork(
  path: string,
  into: { path: string; header: object; title?: string },
  target?: string,
): Promise<void> {
  if (existsSync(into.path)) return;
  const { leaf } = tipAt(path, target);
  // A version 2 file needs one more step of Pi's migration; the ids that version 1 lacks are in place by now.
  const header = { ...into.header, version: Math.max(2, readHeader(path).version ?? 1), parentSession: path };
  let parentId: string | null = null;
  const linked = (entry: Entry): string => {
    const line = `${JSON.stringify({ ...entry, parentId })}\n`;
    parentId = entry.id;
    return line;
  };
  async function* lines(): AsyncGenerator<string> {
    yield `${JSON.stringify(header)}\n`;
    if (leaf !== undefined) {
      for await (const entry of branchForward(path, leaf)) if (entry.type !== "session_info") yield linked(entry);
      for (const body of missingResults(branchBackward(path, Infinity, leaf).map(({ entry }) => entry)))
        yield linked(place(body, null));
    }
    yield linked(place({ type: "session_info", name: into.title }, null));
  }

  await mkdir(dirname(into.path), { recursive: true });
  await writeFile(`${into.path}.part`, lines(), { flush: true });
  await rename(`${into.path}.part`, into.path);
}

export async function discardFork(path: string): Promise<void> {
  for (const file of [`${path}.part`, path]) if (existsSync(file)) await rm(file);
}
