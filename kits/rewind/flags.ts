// What a preview says besides each file's fate.
import { basename } from "node:path";
import type { Item } from "tau/kit";
import { namesOf } from "tau/kit/git";
import { origin, ORIGIN_FLAGS } from "./attribution.ts";
import { MAX_FILE_MB } from "./checkout.ts";
import type { Turn } from "./records.ts";

/** A prompt can be stored a moment before its turn's baseline is begun. */
export const PROMPT_LEAD_MS = 1000;

/** A turn that only read, or only edited other files, did not. A command may have written anything. */
function mayHaveWritten(items: readonly Item[], path: string): boolean {
  const name = basename(path);
  const writes = (item: Item): boolean => {
    if (item.kind === "user") return /^[/!]/.test(item.text);
    if (item.kind !== "tool" || item.action === "read" || item.action === "search") return false;
    const isEdit = item.action === "edit" || item.action === "write";
    return !isEdit || item.subject.includes(name) || item.input.includes(JSON.stringify(name).slice(1, -1));
  };
  return !items.some(({ kind }) => kind === "user") || items.some(writes);
}

/** Why each file's change may not be these turns' own. */
export async function flagsOf(
  turns: readonly Turn[],
  itemsOf: (thread: string) => Promise<readonly Item[]>,
): Promise<Map<string, string>> {
  const flags = new Map<string, string>();
  for (const { origins } of turns)
    for (const name of origin.options) {
      const flag = ORIGIN_FLAGS[name];
      if (flag) for (const path of origins?.[name] ?? []) flags.set(path, flag);
    }
  const overlaps = turns.flatMap((turn) => turn.overlaps);
  for (const [thread, spans] of Map.groupBy(overlaps, (overlap) => overlap.thread)) {
    const items = await itemsOf(thread).catch(() => []);
    for (const { from, to, paths } of spans) {
      const first =
        items.findLast(({ kind, at }) => kind === "user" && at <= from && at > from - PROMPT_LEAD_MS)?.at ?? from;
      const during = items.filter(({ at }) => at >= first && at <= to);
      for (const path of paths)
        if (mayHaveWritten(during, path)) flags.set(path, "Another thread was at work here as it changed.");
    }
  }
  for (const { late, saved } of turns) {
    for (const path of late) flags.set(path, "It changed after the turn was cut short.");
    for (const path of saved) flags.set(path, "You changed it in Tau during the turn.");
  }
  return flags;
}

export function notesOn(turns: readonly Turn[]): string[] {
  const all = (list: (turn: Turn) => string[]): string[] => [...new Set(turns.flatMap(list))];
  const [leftOut, nested] = [all((turn) => turn.leftOut), all((turn) => turn.nested)];
  return [
    ...all(({ problem }) =>
      problem ? [`A turn's files stay as they are, since its checkpoint failed: ${problem}`] : [],
    ),
    ...(leftOut.length > 0 ? [`Changed, but left out as large, unreadable or ignored: ${namesOf(leftOut)}.`] : []),
    ...(nested.length > 0 ? [`Submodules and inner repositories are left out: ${namesOf(nested)}.`] : []),
    ...(turns.some(({ after }) => after)
      ? [`Ignored files, files over ${MAX_FILE_MB} MB and commits stay as they are.`]
      : []),
  ];
}
