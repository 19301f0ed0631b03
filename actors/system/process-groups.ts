// Some processes show no environment, and so no tag: Apple's own programs on macOS, such as /bin/sh and /bin/zsh, and
// any program that clears it. For these, Tau records which tag each process group was started with. The records are
// files, because the process that started a group may have crashed by the time that the group is to be ended.
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ProcessInfo } from "./process-table.ts";
import { isAlive, ON_WINDOWS } from "./process-trees.ts";

/** Tells a worker or the reaper where the records are. */
const FOLDER_VARIABLE = "TAU_PROCESS_GROUPS";
/** `ps` gives a process's age in whole seconds. No system uses an id again within this time. */
const START_TOLERANCE_MS = 2000;

export interface GroupRecord {
  readonly tag: string;
  /** When the group was last known to exist. */
  readonly seenAt: number;
}

/** This process records only the groups whose tag starts with `ownTag`, since others may be another host's. */
let store: { readonly folder: string; readonly ownTag: string } | undefined;

/** Ids mean other processes after a reboot or in another container, so only the records of this `boot` are kept. */
export function keepGroupRecordsIn(parent: string, boot: string, ownTag: string): void {
  if (ON_WINDOWS) return;
  const name = boot.replaceAll(/\W+/g, "-");
  const folder = join(parent, name);
  attempt(() => {
    mkdirSync(folder, { recursive: true });
    for (const other of readdirSync(parent)) if (other !== name) rmSync(join(parent, other), { recursive: true });
  });
  store = { folder, ownTag };
}

/** Goes into the environment of a process that calls `joinGroupRecords`. */
export const groupRecordsVariable = (): NodeJS.ProcessEnv => (store ? { [FOLDER_VARIABLE]: store.folder } : {});

export function joinGroupRecords(ownTag: string | undefined): void {
  const folder = process.env[FOLDER_VARIABLE];
  delete process.env[FOLDER_VARIABLE];
  if (folder && ownTag) store = { folder, ownTag };
}

/** Another process may remove a record at any time. On a full disk, commands must still start and be found by their tags. */
function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/**
 * Records that a process with that tag was just started as the leader of a new group, so that it is found even where the
 * system hides its environment. Call the returned function once it has exited.
 */
export function recordGroup(leader: number | undefined, tag: string | undefined): () => void {
  if (!store || !leader || !tag) return () => {};
  const path = join(store.folder, String(leader));
  attempt(() => writeFileSync(path, tag));
  // What the leader has left in the background keeps the record.
  return () => attempt(() => (isAlive(-leader) ? utimesSync(path, new Date(), new Date()) : rmSync(path)));
}

export function readGroupRecords(): Map<number, GroupRecord> {
  const { folder } = store ?? {};
  if (folder === undefined) return new Map();
  const entries = (attempt(() => readdirSync(folder)) ?? []).flatMap((name): [number, GroupRecord][] => {
    const path = join(folder, name);
    const record = attempt(() => ({ tag: readFileSync(path, "utf8"), seenAt: statSync(path).mtimeMs }));
    return record?.tag ? [[Number(name), record]] : [];
  });
  return new Map(entries);
}

/**
 * Gives each process that hides its environment the tag of its group, its parent or its session. `groups` are the
 * records that still hold, with the groups that this table shows to be Tau's. `reader` is the process that asks.
 */
export function inferTags(
  table: readonly ProcessInfo[],
  records: ReadonlyMap<number, GroupRecord>,
  reader: { pid: number; ownTag: string; onMac: boolean },
): { table: ProcessInfo[]; groups: Map<number, string> } {
  const byId = new Map(table.map((row) => [row.pid, row]));
  const groups = new Map<number, string>();
  const learn = (group: number, tag: string | undefined): void => {
    if (tag?.startsWith(reader.ownTag) && !groups.has(group) && group !== byId.get(reader.pid)?.group)
      groups.set(group, tag);
  };
  // An id is not given out again while its group has a member. So a member from that time proves that it is the same group.
  for (const { group, session, startedAt } of table)
    for (const id of [group, session]) {
      const record = records.get(id);
      if (record && startedAt <= record.seenAt + START_TOLERANCE_MS) groups.set(id, record.tag);
    }
  // A program has its tag from the shell that runs it. But the user's own editor passes a tag on too, once `code .` has
  // sent it Tau's variables. On macOS that editor shows that it has no tag. On Linux it looks like such a shell.
  const foreign = new Set(table.flatMap((row) => (row.hidesEnvironment || row.tag !== undefined ? [] : row.group)));
  for (const { parent, group, tag } of reader.onMac ? table : []) {
    const shell = byId.get(parent);
    if (shell?.hidesEnvironment && shell.group === group && !foreign.has(group)) learn(group, tag);
  }
  const tagOf = (row: ProcessInfo | undefined): string | undefined =>
    row?.hidesEnvironment
      ? (groups.get(row.group) ?? tagOf(byId.get(row.parent)) ?? groups.get(row.session))
      : row?.tag;
  const tagged = table.map((row) => ({ ...row, tag: tagOf(row) }));
  // On Linux, a leader that hides its environment may be Chromium, and so Tau's window, which has no tag on purpose.
  if (reader.onMac) for (const { pid, group, tag } of tagged) if (pid === group) learn(group, tag);
  return { table: tagged, groups };
}

/** Completes the table's tags and brings the records up to date. Read `records` first, or a new group would seem to have ended. */
export function applyGroupRecords(records: ReadonlyMap<number, GroupRecord>, read: ProcessInfo[]): ProcessInfo[] {
  // A process that may not read the table would take every group for ended.
  if (!store || !read.some(({ pid }) => pid === process.pid)) return read;
  const { folder, ownTag } = store;
  const { table, groups } = inferTags(read, records, {
    pid: process.pid,
    ownTag,
    onMac: process.platform === "darwin",
  });
  const now = new Date();
  for (const id of records.keys()) if (!groups.has(id)) attempt(() => rmSync(join(folder, String(id))));
  for (const [id, tag] of groups) {
    const path = join(folder, String(id));
    // Whoever has started the group meanwhile knows its tag better.
    attempt(() => (records.has(id) ? utimesSync(path, now, now) : writeFileSync(path, tag, { flag: "wx" })));
  }
  return table;
}
