// Decides which rows a transcript shows. The components only draw them, and remember what the reader toggled.
import { repeated } from "../../host/unknown-events.ts";
import type { Item, ItemOf } from "../../protocol/transcript.ts";
import type { Preference } from "../device/preferences.ts";
import { summaryOf } from "./work-labels.ts";

export type Detail = Preference<"transcriptDetail">;
type Tool = ItemOf<"tool">;

export type Row = { readonly key: string } & (
  | { readonly kind: "prompt"; readonly item: ItemOf<"user"> }
  /** `answer` marks the final text of a finished turn. */
  | { readonly kind: "text"; readonly item: ItemOf<"assistant">; readonly answer: boolean }
  /** `ongoing`: it streams, and nothing has come after it. */
  | { readonly kind: "thinking"; readonly item: ItemOf<"thinking">; readonly open: boolean; readonly ongoing: boolean }
  | { readonly kind: "notice"; readonly item: ItemOf<"notice">; readonly open: boolean }
  | { readonly kind: "tool"; readonly item: Tool; readonly open: boolean; readonly nested: boolean }
  | { readonly kind: "card"; readonly items: readonly Tool[] }
  | { readonly kind: "group"; readonly label: string; readonly open: boolean }
  | { readonly kind: "fold"; readonly durationMs: number; readonly open: boolean }
  /** What kits add to the end of a finished turn. `at` is a time within that turn. */
  | { readonly kind: "footer"; readonly at: number }
);

export interface RowOptions {
  readonly detail: Detail;
  /** The reader's own choices, by row key. */
  readonly toggles: ReadonlyMap<string, boolean>;
  /** The tools that a kit draws as a card. */
  readonly hasCard: (tool: string) => boolean;
  /** Whether a kit draws something at the end of a turn. */
  readonly hasFooter?: boolean;
  /** An entry that was searched for. The folds that contain it are open. */
  readonly revealed?: string;
}

function startsTurn(item: Item): boolean {
  return item.kind === "user" || (item.kind === "notice" && item.prompt !== undefined);
}

export function lastTurnStart(items: readonly Item[]): number {
  return Math.max(0, items.findLastIndex(startsTurn));
}

export function foldKeyOf(turn: readonly Item[]): string {
  return `fold:${turn[0]?.id}`;
}

/** A failure, a notice, a card and the user's own command are shown whatever the level. */
function neverFolds(item: Item, { hasCard }: Pick<RowOptions, "hasCard">): boolean {
  if (item.kind !== "tool") return item.kind === "notice";
  return item.status === "failed" || item.status === "unfinished" || item.byUser === true || hasCard(item.name);
}

function isOpen({ toggles, revealed }: RowOptions, key: string, holds: readonly Item[], byDefault: boolean): boolean {
  return (revealed !== undefined && holds.some(({ entry }) => entry === revealed)) || (toggles.get(key) ?? byDefault);
}

export function hasFailed(tool: Tool): boolean {
  return tool.status === "failed" && !tool.stopped;
}

function toolRows(tools: Tool[], first: Tool, options: RowOptions): Row[] {
  const { detail, hasCard } = options;
  if (hasCard(first.name)) return [{ kind: "card", key: first.id, items: tools }];
  const nested = tools.length > 1;
  const rows = tools.map((item): Row => {
    const speaks = (hasFailed(item) && detail !== "focused") || item.images !== undefined || item.byUser === true;
    const byDefault =
      speaks ||
      detail === "everything" ||
      item.status === "running" ||
      (detail === "detailed" && item.diff !== undefined);
    return { kind: "tool", key: item.id, item, nested, open: isOpen(options, item.id, [item], byDefault) };
  });
  if (!nested) return rows;
  const key = `group:${first.id}`;
  const open = isOpen(options, key, tools, detail !== "focused");
  return [{ kind: "group", key, label: summaryOf(tools), open }, ...(open ? rows : [])];
}

function messageRow(item: Exclude<Item, Tool>, answer: Item | undefined, isLast: boolean, options: RowOptions): Row {
  const key = item.id;
  if (item.kind === "user") return { kind: "prompt", key, item };
  if (item.kind === "assistant") return { kind: "text", key, item, answer: item === answer };
  if (item.kind === "thinking") {
    const open = isOpen(options, key, [item], options.detail !== "focused");
    return { kind: "thinking", key, item, open, ongoing: isLast && item.streaming === true };
  }
  return { kind: "notice", key, item, open: isOpen(options, key, [], options.detail === "everything") };
}

/** A journal has an item for each unknown entry. Those of one kind share the first one's row. */
function withRepeatsJoined(items: readonly Item[]): Item[] {
  const joined: Item[] = [];
  const places = new Map<string, number>();
  for (const item of items) {
    const isUnknown = item.kind === "notice" && item.unknown !== undefined;
    const place = (isUnknown ? places.get(item.text) : undefined) ?? joined.length;
    if (isUnknown) places.set(item.text, place);
    const first = joined[place];
    joined[place] = isUnknown && first?.kind === "notice" ? { ...first, ...repeated(first, item) } : item;
  }
  return joined;
}

/** Groups consecutive calls: those of one card's tool, or those that succeeded and have nothing to show. */
function rowsOfItems(items: readonly Item[], options: RowOptions, answer?: Item): Row[] {
  const runOf = (item: Item | undefined): string | undefined => {
    if (item?.kind !== "tool") return undefined;
    if (options.hasCard(item.name)) return `card ${item.name}`;
    return item.status === "done" && !item.images && !neverFolds(item, options) ? "plain" : undefined;
  };
  const runs: [Item, ...Item[]][] = [];
  for (const item of withRepeatsJoined(items)) {
    const last = runs.at(-1);
    if (last && runOf(item) !== undefined && runOf(item) === runOf(last[0])) last.push(item);
    else runs.push([item]);
  }
  return runs.flatMap((run) =>
    run[0].kind === "tool"
      ? toolRows(run as Tool[], run[0], options)
      : messageRow(run[0], answer, run === runs.at(-1), options),
  );
}

/** The calls that the live status line replaces: in `focused`, those since the model's last text. */
export function liveTools(turn: readonly Item[], options: Pick<RowOptions, "detail" | "hasCard">): Tool[] {
  if (options.detail !== "focused") return [];
  return turn.slice(turn.findLastIndex((item) => item.kind !== "tool" || neverFolds(item, options)) + 1) as Tool[];
}

export const LIVE_KEY = "live";

export function isLiveOpen(turn: readonly Item[], options: RowOptions): boolean {
  return isOpen(options, LIVE_KEY, liveTools(turn, options), false);
}

export function rowsOfTurn(turn: readonly Item[], running: boolean, options: RowOptions): Row[] {
  if (running) {
    const spokenFor = isLiveOpen(turn, options) ? 0 : liveTools(turn, options).length;
    return rowsOfItems(turn.slice(0, turn.length - spokenFor), options);
  }

  const answerAt = turn.findLastIndex((item) => item.kind === "assistant");
  const answer = turn[answerAt];
  // Only the calls before the last text are folded, since later ones are how the turn ended.
  const workEnd = turn.slice(0, Math.max(0, answerAt)).findLastIndex((item) => item.kind === "tool") + 1;
  const workStart = turn[0] && startsTurn(turn[0]) ? 1 : 0;
  const work = turn.slice(workStart, workEnd);
  const alwaysShown = work.filter((item) => neverFolds(item, options));
  if (options.detail !== "focused" || alwaysShown.length === work.length) return rowsOfItems(turn, options, answer);

  const key = foldKeyOf(turn);
  const open = isOpen(options, key, work, false);
  return [
    ...rowsOfItems(turn.slice(0, workStart), options),
    { kind: "fold", key, open, durationMs: (answer?.at ?? 0) - (turn[0]?.at ?? 0) },
    ...rowsOfItems(open ? work : alwaysShown, options),
    ...rowsOfItems(turn.slice(workEnd), options, answer),
  ];
}

/** A prompt that steers continues the turn before it, so that turn's footer comes after its work. */
function footerOf(turn: readonly Item[], next: Item | undefined, { hasFooter }: RowOptions): Row[] {
  const steers = (item?: Item): boolean => item?.kind === "user" && item.steered === true;
  const mayChange = (item: Item): boolean => item.kind === "tool" && item.action !== "read" && item.action !== "search";
  const last = turn.findLast((item) => item.kind !== "notice" && !item.forgotten);
  if (!hasFooter || !last || steers(next) || !(steers(turn[0]) || turn.some(mayChange))) return [];
  return [{ kind: "footer", key: `footer:${turn[0]?.id}`, at: last.at }];
}

/** `next` is the item that follows these. */
export function rowsOfSettled(items: readonly Item[], options: RowOptions, next?: Item): Row[] {
  const turns: Item[][] = [];
  for (const item of items) {
    if (turns.length === 0 || startsTurn(item)) turns.push([]);
    turns.at(-1)?.push(item);
  }
  return turns.flatMap((turn, index) => [
    ...rowsOfTurn(turn, false, options),
    ...footerOf(turn, turns[index + 1]?.[0] ?? next, options),
  ]);
}

export function holdsEntry(row: Row, entry: string | undefined): boolean {
  const items = "item" in row ? [row.item] : row.kind === "card" ? row.items : [];
  return entry !== undefined && items.some((item) => item.entry === entry);
}

/** The keys of the rows that are open only because they hold the revealed entry. */
export function keysHeldOpen(items: readonly Item[], options: RowOptions): string[] {
  const at = items.findIndex(({ entry }) => entry === options.revealed);
  if (options.revealed === undefined || at < 0) return [];
  const next = items.findIndex((item, index) => index > at && startsTurn(item));
  const turn = items.slice(lastTurnStart(items.slice(0, at + 1)), next < 0 ? undefined : next);
  const openKeys = (revealed?: string): Set<string> =>
    new Set(
      rowsOfTurn(turn, false, { ...options, revealed }).flatMap((row) => ("open" in row && row.open ? row.key : [])),
    );
  return [...openKeys(options.revealed).difference(openKeys())];
}

/** The prompt or reply before (-1) or after (1) a row. */
export function messageBeside(rows: readonly Row[], key: string, direction: -1 | 1): Row | undefined {
  const at = rows.findIndex((row) => row.key === key);
  const isIt = ({ kind }: Row, index: number): boolean =>
    Math.sign(index - at) === direction && (kind === "prompt" || kind === "text");
  return direction < 0 ? rows.findLast(isIt) : rows.find(isIt);
}
