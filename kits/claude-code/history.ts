// The conversations that Claude Code keeps. Its SDK gives only what the model still sees, so Tau reads the files.
import { globSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { messageOf } from "tau/kit";
import { type Driver, type PastEvent, readJsonLines } from "../acp/host-api.ts";
import { type Entry, EntryReader, isBookkeeping } from "./history-entries.ts";

type Conversation = Awaited<ReturnType<NonNullable<Driver["conversations"]>>>[number];

function* entriesIn(path: string): Generator<Entry | undefined> {
  // Most of a file's bytes are records of requests, which need not stay in memory.
  for (const entry of readJsonLines(path) as Generator<Entry | undefined>)
    if (!entry || entry.uuid !== undefined || !isBookkeeping(entry)) yield entry;
}

/** Reads up to the first reply. Its prompt is the title, since commands such as `/model` may come before it. */
function readStart(path: string): { cwd?: string; title: string } | undefined {
  const reader = new EntryReader();
  let [cwd, title, hasContent]: [string | undefined, string, boolean] = [undefined, "", false];
  for (const entry of entriesIn(path)) {
    if (entry?.isSidechain) continue;
    if (typeof entry?.cwd === "string") cwd ??= entry.cwd;
    hasContent ||= !entry || entry.message !== undefined;
    for (const event of reader.read(entry))
      if (event.type === "prompted" && (title === "" || title.startsWith("/"))) title = event.text;
    if (entry?.type === "assistant" && cwd && title) break;
  }
  return hasContent ? { cwd, title } : undefined;
}

function describe(id: string, path: string): Conversation[] {
  try {
    const updatedAt = Math.round(statSync(path).mtimeMs);
    const start = readStart(path);
    if (!start) return [];
    const { cwd = "", title } = start;
    const skip = cwd ? undefined : "Its file names no folder.";
    return [{ id, cwd, title: title.slice(0, 500).toWellFormed(), updatedAt, skip }];
  } catch (error) {
    return [{ id, cwd: "", title: "", updatedAt: 0, skip: `Its file cannot be read: ${messageOf(error)}` }];
  }
}

/** The entries that the user has rewound in Claude Code: a prompt that branches off the current path, and all below it. */
function rewoundIn(entries: readonly Entry[], isPrompt: (entry: Entry) => boolean): Set<string | undefined> {
  const parentOf = (entry?: Entry): string | undefined => entry?.parentUuid ?? entry?.logicalParentUuid ?? undefined;
  const byId = new Map(entries.map((entry) => [entry.uuid, entry]));
  byId.delete(undefined);
  const current = new Set<string | undefined>();
  let root: Entry | undefined;
  const leaf = entries.findLast(({ message }) => message !== undefined);
  for (let entry = leaf; entry && !current.has(entry.uuid); entry = byId.get(parentOf(entry)))
    current.add((root = entry).uuid);
  // A path that ends anywhere else has a gap, so it says nothing about other first prompts.
  if (root && isPrompt(root) && parentOf(root) === undefined) current.add(undefined);

  const rewound = new Set<string | undefined>();
  for (const entry of byId.values()) {
    const parent = parentOf(entry);
    if (!current.has(entry.uuid) && (rewound.has(parent) || (current.has(parent) && isPrompt(entry))))
      rewound.add(entry.uuid);
  }
  return rewound;
}

/** One session file's events, in the order in which they were written. */
export function readSession(path: string): PastEvent[] {
  const reader = new EntryReader();
  const read = new Map<Entry, PastEvent[]>();
  const seen = new Set<string>();
  let at = 0;
  for (const entry of entriesIn(path)) {
    // Some versions write earlier entries again after a compaction or a resume.
    if (entry?.uuid !== undefined && seen.has(entry.uuid)) continue;
    if (entry?.uuid !== undefined) seen.add(entry.uuid);
    at = Date.parse(entry?.timestamp ?? "") || at;
    const events = reader.read(entry).map((event) => ({ at, event }));
    read.set(!entry || entry.isSidechain ? {} : entry, events);
  }
  const isPrompt = (entry: Entry): boolean => read.get(entry)?.[0]?.event.type === "prompted";
  const rewound = rewoundIn([...read.keys()], isPrompt);
  return [...read].flatMap(([{ uuid }, events]) =>
    rewound.has(uuid) ? events.map((event) => ({ ...event, forgotten: true })) : events,
  );
}

export class History {
  readonly #folder: string;
  #paths: Map<string, string> | undefined;

  constructor(env: Readonly<Record<string, string | undefined>>) {
    this.#folder = join(env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), "projects");
  }

  conversations(only?: string): Conversation[] {
    return [...this.#findFiles()]
      .filter(([id]) => id === (only ?? id))
      .flatMap(([id, path]) => describe(id, path))
      .toSorted((a, b) => b.updatedAt - a.updatedAt);
  }

  recall(conversation: string): PastEvent[] {
    const path = (this.#paths ?? this.#findFiles()).get(conversation);
    if (!path) throw new Error("Its file is gone.");
    return readSession(path);
  }

  /** A conversation that has moved to another project's folder has a file in both. The newer one counts. */
  #findFiles(): Map<string, string> {
    const modified = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const paths = new Map<string, string>();
    for (const name of globSync("*/????????-????-????-????-????????????.jsonl", { cwd: this.#folder })) {
      const [id, path] = [basename(name, ".jsonl"), join(this.#folder, name)];
      const other = paths.get(id);
      if (!other || modified(path) > modified(other)) paths.set(id, path);
    }
    return (this.#paths = paths);
  }
}
