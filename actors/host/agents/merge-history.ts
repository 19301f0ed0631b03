// Merges a new reading of a conversation into its thread. What the user ran in Tau always stays.
import type { Item } from "../../../machines/protocol/transcript.ts";
import { withoutRecord } from "./record-prefix.ts";

/** How far apart Tau and the program, or two imports, can have noted the same moment. */
const SAME_MOMENT_MS = 5000;
/** An import that took a turn's start for its prompt's time can be off by this much. */
const SLOW_START_MS = 120_000;

/** A prompt or a `!` command with all that follows it, or else what comes before the first of those. */
interface Turn {
  readonly items: Item[];
  readonly text: string;
  readonly at: number;
  readonly ranInTau: boolean;
}

export interface MergedItem {
  readonly item: Item;
  /** Whether it is one of the thread's items, rather than of the new reading. */
  readonly isStored: boolean;
}

export function ranInTau(item: Item): boolean {
  return "prompt" in item && item.prompt !== undefined;
}

function turnsOf(items: readonly Item[]): Turn[] {
  const turns: Turn[] = [];
  for (const item of items) {
    const command = item.kind === "tool" && item.byUser ? `!${item.subject}` : undefined;
    const text = item.kind === "user" || ranInTau(item) ? withoutRecord(item.text).trim() : command;
    if (text !== undefined || turns.length === 0)
      turns.push({ items: [], text: text ?? "", at: item.at, ranInTau: ranInTau(item) });
    turns.at(-1)?.items.push(item);
  }
  return turns;
}

function endOf({ items }: Turn): number {
  return items.reduce((latest, item) => Math.max(latest, item.at), 0);
}

function lastReplyOf({ items }: Turn): string | undefined {
  return items.findLast(({ kind }) => kind === "assistant")?.text;
}

/** Whether the program recorded `read` while Tau was running `own`. */
function overlaps(own: Turn, read: Turn): boolean {
  return read.at <= endOf(own) && endOf(read) >= own.at - SAME_MOMENT_MS;
}

/** Finds a stored turn among those that were read, from the index `from` on. */
function finderIn(read: readonly Turn[], known: readonly Turn[]): (stored: Turn, from: number) => Turn | undefined {
  const byText = Map.groupBy(read.entries(), ([, { text }]) => text);
  const ownByText = Map.groupBy(
    known.filter((turn) => turn.ranInTau),
    ({ text }) => text,
  );
  return (stored, from) => {
    const distance = ({ at }: Turn): number => Math.abs(at - stored.at);
    const nearestOf = (turns: Turn[]): Turn | undefined => turns.toSorted((a, b) => distance(a) - distance(b))[0];
    const next = read[from];
    if (next?.text === stored.text && next.at === stored.at) return next;
    // After a rewind, the user often sends the words of an imported turn again in Tau.
    const isFree = (turn: Turn): boolean =>
      stored.ranInTau ||
      !ownByText.get(turn.text)?.some(({ at }) => Math.abs(at - turn.at) < Math.min(distance(turn), SLOW_START_MS));
    const sameText = byText.get(stored.text)?.flatMap(([index, turn]) => (index >= from ? turn : [])) ?? [];
    const nearest = nearestOf(sameText);
    // The program's own fork of a conversation can give its turns new times.
    const isCopy = next?.text === stored.text && lastReplyOf(next) === lastReplyOf(stored);
    if (stored.ranInTau) {
      if (nearest && (distance(nearest) <= SAME_MOMENT_MS || overlaps(stored, nearest))) return nearest;
      // The program has a command or a continuation in other words.
      const reworded = read.slice(from).filter((turn) => distance(turn) <= SAME_MOMENT_MS && overlaps(stored, turn));
      return nearestOf(reworded) ?? (isCopy ? next : undefined);
    }
    if (nearest && distance(nearest) <= SAME_MOMENT_MS && isFree(nearest)) return nearest;
    if (next && !isFree(next)) return stored.at === 0 ? sameText.find(isFree) : undefined;
    if (isCopy && lastReplyOf(stored) !== undefined && !stored.items[0]?.forgotten) return next;
    // An earlier import may lack the prompt's own time, or differ in what precedes the user's words.
    const isReworded = next && (stored.text.endsWith(next.text) || next.text.endsWith(stored.text));
    if (next?.text && stored.text && isReworded && (stored.at === 0 || distance(next) <= SLOW_START_MS)) return next;
    return stored.at === 0 ? sameText.find(isFree) : undefined;
  };
}

/**
 * The thread's new items. An imported turn is replaced by its new reading, and stays if the program no longer has it.
 * `isSetAside`: the thread has gone on in another conversation, whose model has not seen the turns that are added.
 */
export function mergeHistory(stored: readonly Item[], fresh: readonly Item[], isSetAside = false): MergedItem[] {
  const [known, read] = [turnsOf(stored), turnsOf(fresh)];
  const find = finderIn(read, known);
  const readTimes = new Set(fresh.map(({ at }) => at));
  const merged: MergedItem[] = [];
  const keep = (items: readonly Item[]): void => items.forEach((item) => merged.push({ item, isStored: true }));
  const add = (items: readonly Item[], forgotten = isSetAside): void =>
    items.forEach((item) => merged.push({ item: forgotten ? { ...item, forgotten } : item, isStored: false }));

  // In a conversation that began in Tau, the thread already has whatever precedes the first prompt.
  const [first] = read;
  const isOwnLead = (turn: Turn): boolean => turn.ranInTau && Math.abs(turn.at - (first?.at ?? 0)) <= SAME_MOMENT_MS;
  let next = first?.text === "" && first.items[0]?.kind !== "user" && known.some(isOwnLead) ? 1 : 0;
  const addUntil = (isReached: (turn: Turn) => boolean): void => {
    for (let turn; (turn = read[next]) && !isReached(turn); next++) add(turn.items);
  };
  for (const turn of known) {
    const match = find(turn, next);
    addUntil((other) => (match ? other === match : other.at >= turn.at));
    if (match) next++;
    const [opener] = turn.items;
    const isRewoundOutside = !isSetAside && match?.items[0]?.forgotten === true;
    // The new reading has no place for a rewind in Tau to the middle of a turn.
    const isPartlyRewound = !opener?.forgotten && turn.items.some(({ forgotten }) => forgotten);
    if (turn.ranInTau && isRewoundOutside) keep(turn.items.map((item) => ({ ...item, forgotten: true })));
    else if (turn.ranInTau || (isPartlyRewound && !match?.items.some(({ forgotten }) => forgotten))) keep(turn.items);
    else if (match) {
      add(match.items, opener?.forgotten ?? false);
      // Tau adds notices of its own, as after a rewind.
      const end = endOf(match);
      keep(turn.items.filter(({ at }) => at > end && !readTimes.has(at)));
    } else {
      // An earlier import took a summary or a notification for a prompt, and the new reading has it elsewhere.
      const isReadElsewhere = readTimes.has(turn.at) && turn.at !== 0;
      keep(isReadElsewhere ? turn.items.filter(({ at }) => !readTimes.has(at)) : turn.items);
    }
  }
  addUntil(() => false);
  return merged;
}
