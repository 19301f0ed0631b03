// Tau's writes to a session file. They only ever add to its end.
import { randomBytes } from "node:crypto";
import { appendFileSync, constants } from "node:fs";
import { linesBackward, linesForward } from "../../system/lines.ts";
import { blocksOf, branchBackward, CUSTOM, type Entry, entriesIn } from "./entries.ts";

/** An entry without the fields that place it. */
export type EntryBody = { readonly type: string } & Record<string, unknown>;

export function place(body: EntryBody, parentId: string | null): Entry {
  const { type, ...rest } = body;
  return { type, id: randomBytes(4).toString("hex"), parentId, timestamp: new Date().toISOString(), ...rest };
}

/** A torn last line is ended first, so that it does not swallow the new one. */
export function appendLines(path: string, entries: readonly object[]): void {
  const [last] = linesBackward(path);
  const torn = last?.isEnded === false;
  const text = (torn ? "\n" : "") + entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");
  // Never creates the file: without its header it would be no session.
  appendFileSync(path, text, { flag: constants.O_WRONLY | constants.O_APPEND } as object);
}

/** Appends each entry as the child of the one before, starting under `parent` or else under the last entry. */
export function appendEntries(path: string, bodies: readonly EntryBody[], parent?: string | null): void {
  if (bodies.length === 0) return;
  const [leaf] = branchBackward(path);
  let parentId = parent === undefined ? (leaf?.entry.id ?? null) : parent;
  const entries = bodies.map((body) => {
    const entry = place(body, parentId);
    parentId = entry.id;
    return entry;
  });
  appendLines(path, entries);
}

/** Results for the tool calls that the last reply made and that never got one. */
export function missingResults(newestFirst: Iterable<Entry>): EntryBody[] {
  const answered = new Set<string | undefined>();
  for (const { message } of newestFirst) {
    if (message?.role === "toolResult") answered.add(message.toolCallId);
    if (message?.role === "user" || message?.stopReason === "error" || message?.stopReason === "aborted") break;
    if (message?.role !== "assistant") continue;
    const open = blocksOf(message.content).filter((block) => block.type === "toolCall" && !answered.has(block.id));
    const content = [{ type: "text", text: "Interrupted before it finished. It may have run in part, or in full." }];
    return open.map(({ id, name }) => ({
      type: "message",
      message: { role: "toolResult", toolCallId: id, toolName: name, content, isError: true, timestamp: Date.now() },
    }));
  }
  return [];
}

export function mend(path: string, notice?: { text: string; mark: number }): void {
  const bodies = missingResults(branchBackward(path).map(({ entry }) => entry));
  if (notice) {
    const lines = linesForward(path, notice.mark).filter(({ bytes }) => bytes.includes(CUSTOM.notice));
    const said = entriesIn(lines).some(({ entry }) => entry.customType === CUSTOM.notice);
    if (!said) bodies.push({ type: "custom", customType: CUSTOM.notice, data: { text: notice.text } });
  }
  appendEntries(path, bodies);
}
