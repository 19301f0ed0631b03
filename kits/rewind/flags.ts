// The flags and notes that a preview shows besides what happens to each file.
import { basename, join, resolve } from "node:path";
import type { Transcript } from "tau/kit";
import { namesOf } from "../common/host-api.ts";
import { NO_COMMAND, origin, ORIGIN_FLAGS } from "./attribution.ts";
import { MAX_FILE_MB } from "./checkout.ts";
import type { Turn } from "./records.ts";

/** A prompt can be stored a moment before its turn's baseline is begun. */
export const PROMPT_LEAD_MS = 1000;

/** A turn that only read, or only edited other files, did not. A command may have written anything. */
function mayHaveWritten(items: readonly Transcript.Item[], path: string): boolean {
  const name = basename(path);
  const writes = (item: Transcript.Item): boolean => {
    if (item.kind === "user") return /^[/!]/.test(item.text);
    if (item.kind !== "tool" || item.action === "read" || item.action === "search") return false;
    const isEdit = item.action === "edit" || item.action === "write";
    return !isEdit || item.subject.includes(name) || item.input.includes(JSON.stringify(name).slice(1, -1));
  };
  return !items.some(({ kind }) => kind === "user") || items.some(writes);
}

function itemsBetween(items: readonly Transcript.Item[], from: number, to: number): Transcript.Item[] {
  const prompt = items.findLast(({ kind, at }) => kind === "user" && at <= from && at > from - PROMPT_LEAD_MS);
  return items.filter(({ at }) => at >= (prompt?.at ?? from) && at <= to);
}

/** The files that a turn's own record does not count as its work, with the reason. */
function originFlags({ origins }: Turn): [path: string, flag: string][] {
  return origin.options.flatMap((name) => {
    const flag = ORIGIN_FLAGS[name];
    return flag ? (origins?.[name] ?? []).map((path): [string, string] => [path, flag]) : [];
  });
}

export interface OtherThread {
  readonly items: readonly Transcript.Item[];
  /** Given for a sub-agent of the thread that is rewound, at any depth. */
  readonly turnsAsSubAgent?: readonly Turn[];
}

export interface TurnWithChanges {
  readonly turn: Turn;
  readonly paths: readonly string[];
}

/** Why each file's change may not be these turns' own. `ownItems` is their thread's transcript. */
export async function flagsOf(
  taken: readonly TurnWithChanges[],
  ownItems: readonly Transcript.Item[],
  readThread: (thread: string) => Promise<OtherThread>,
): Promise<Map<string, string>> {
  const turns = taken.map(({ turn }) => turn);
  const others = new Map<string, OtherThread>();
  for (const { thread } of turns.flatMap((turn) => turn.overlaps))
    if (!others.has(thread)) others.set(thread, await readThread(thread));
  const flags = new Map<string, string>();
  for (const { turn, paths: changed } of taken) {
    const own = new Map(originFlags(turn));
    // A checkpoint of 0.1.0 has no origins, so only the transcript can rule a file out.
    if (!turn.origins) {
      const during = itemsBetween(ownItems, turn.at, turn.endedAt ?? Infinity);
      for (const path of changed) if (!mayHaveWritten(during, path)) own.set(path, NO_COMMAND);
    }
    for (const { thread, from, to, paths } of turn.overlaps) {
      const { items = [], turnsAsSubAgent } = others.get(thread) ?? {};
      const during = itemsBetween(items, from, to);
      const written = paths.filter((path) => mayHaveWritten(during, path));
      const subAgentTurn = turnsAsSubAgent?.find(({ at, root }) => at === from && root === turn.root);
      if (!subAgentTurn)
        for (const path of written) flags.set(path, "Another thread was working in this folder when it changed.");
      else {
        // A sub-agent's work is its parent's, also while the parent itself runs no command.
        const subAgentFlags = new Map(originFlags(subAgentTurn));
        for (const path of written) if (subAgentTurn.origins && !subAgentFlags.has(path)) own.delete(path);
      }
    }
    for (const [path, flag] of own) if (!flags.has(path)) flags.set(path, flag);
  }
  for (const { late, saved } of turns) {
    for (const path of late) flags.set(path, "It changed after the turn was interrupted.");
    for (const path of saved) flags.set(path, "You changed it in Tau during the turn.");
  }
  return flags;
}

/** The name by which the user knows a file: from its repository's root, or in full if that is an added folder's. */
export const shownPath = ({ root, added }: { root: string; added?: boolean }, path: string): string =>
  added ? join(root, path) : path;

export function notesOn(turns: readonly Turn[]): string[] {
  const all = (list: (turn: Turn) => string[]): string[] => [...new Set(turns.flatMap(list))];
  const isCovered = (turn: Turn, inner: string): boolean =>
    turns.some(({ root }) => root === resolve(turn.root, inner));
  const leftOut = all((turn) => turn.leftOut.map((path) => shownPath(turn, path)));
  const nested = all((turn) =>
    turn.nested.filter((path) => !isCovered(turn, path)).map((path) => shownPath(turn, path)),
  );
  return [
    ...all(({ problem }) =>
      problem ? [`One turn's files cannot be reverted, because its checkpoint failed: ${problem}`] : [],
    ),
    ...(leftOut.length > 0
      ? [`These changed files are not reverted, because they are large, unreadable or ignored: ${namesOf(leftOut)}.`]
      : []),
    ...(nested.length > 0 ? [`Submodules and nested repositories are not reverted: ${namesOf(nested)}.`] : []),
    ...(turns.some(({ after }) => after)
      ? [`Ignored files, files over ${MAX_FILE_MB} MB and commits are not reverted.`]
      : []),
  ];
}
