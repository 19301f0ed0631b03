import { statSync } from "node:fs";
import { dirname } from "node:path";
import type { FileEntry, SessionManager } from "@earendil-works/pi-coding-agent";
import { claimsFolder, refuseIfClaimed } from "../bridge/claims.ts";
import { appendLines } from "../journal/append.ts";
import { blocksOf, type Entry, linkedEntries, readHeader } from "../journal/entries.ts";
import { pi } from "./sdk.ts";

export interface SessionFileHooks {
  /** Whether the host has let go of the session, which may have another writer by now. */
  readonly isReleased: () => boolean;
  /** Whether a turn is open. Outside one, another program's writes win. */
  readonly inTurn: () => boolean;
  readonly beforeWrite: (entry: Entry) => void;
  readonly written: (entry: Entry) => void;
}

/** Drops what a damaged line leaves behind and would fail every request: results without calls, and invalid blocks. */
function withoutOrphans(entries: Iterable<Entry>): Entry[] {
  const calls = new Set<unknown>();
  return Array.from(entries, (entry) => {
    const { id, parentId, timestamp, message } = entry;
    if (message?.role === "toolResult" && !calls.has(message.toolCallId))
      return { type: "custom", id, parentId, timestamp };
    const hasBlocks =
      message?.role === "assistant" || message?.role === "toolResult" || Array.isArray(message?.content);
    if (!hasBlocks) return entry;
    const content = blocksOf(message?.content).filter(({ type }) => typeof type === "string");
    for (const block of content) if (block.type === "toolCall") calls.add(block.id);
    return { ...entry, message: { ...message, content } };
  });
}

export function loadEntries(path: string): FileEntry[] {
  const header = readHeader(path);
  // The ids that version 1 lacks are in place by now, and Pi's step to version 2 would replace them.
  const entries = [{ ...header, version: Math.max(2, header.version ?? 1) }, ...withoutOrphans(linkedEntries(path))];
  for (const entry of entries) {
    if ("firstKeptEntryIndex" in entry)
      Object.assign(entry, { firstKeptEntryId: entries[Number(entry.firstKeptEntryIndex)]?.id });
  }
  pi.migrateSessionEntries(entries as FileEntry[]);
  return entries as FileEntry[];
}

/**
 * A session file as Pi's `SessionManager`, with Tau's reader and writer. Pi's own would rewrite an old format in place,
 * drop all history before a damaged entry, and branch the file after another program has appended to it.
 */
export class SessionFile {
  readonly manager: SessionManager;
  readonly path: string;
  /** Where the file ended after this process last read or wrote it. */
  mark: number;
  /** Another program wrote during a turn, and this one has gone on without its entries. */
  #overwritten = false;

  constructor(path: string, cwd: string, hooks: SessionFileHooks) {
    this.path = path;
    this.mark = statSync(path).size;
    this.manager = Reflect.construct(pi.SessionManager, [
      cwd,
      dirname(path),
      path,
      true,
      undefined,
      loadEntries(path),
    ]) as SessionManager;
    this.manager._persist = (entry): void => {
      if (hooks.isReleased() || (this.stale && !hooks.inTurn())) return;
      refuseIfClaimed(claimsFolder(pi.getAgentDir()), path);
      this.#overwritten ||= this.stale;
      hooks.beforeWrite(entry as Entry);
      appendLines(path, [entry]);
      this.mark = statSync(path).size;
      hooks.written(entry as Entry);
    };
  }

  /** Another program has written since. */
  get stale(): boolean {
    return this.#overwritten || statSync(this.path, { throwIfNoEntry: false })?.size !== this.mark;
  }
}
