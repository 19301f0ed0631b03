import { format, stripVTControlCharacters } from "node:util";
import type { Board } from "./protocol.ts";

const MAX_ENTRIES = 12;
/** This is the same limit as in Pi's terminal. */
const MAX_LINES = 10;
const MAX_LENGTH = 300;

/** Extensions are not type-checked, and they colour their text for a terminal. */
function line(value: unknown): string {
  const text = stripVTControlCharacters(format("%s", value ?? "")).replaceAll(/\p{Cc}/gu, " ");
  return text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH - 1).toWellFormed()}…` : text;
}

/** An entry keeps its place as it changes. */
function put<Entry extends { key: string }>(entries: Entry[], key: string, entry: Entry | undefined): Entry[] {
  const at = entries.findIndex((other) => other.key === key);
  return entries.toSpliced(at < 0 ? entries.length : at, 1, ...(entry ? [entry] : [])).slice(0, MAX_ENTRIES);
}

export interface UiCall {
  readonly method: string;
  readonly args: readonly unknown[];
}

export function withCall(board: Board, { method, args: [first, content, options] }: UiCall): Board {
  if (method === "setWorkingMessage") return { ...board, working: line(first).trim() || undefined };
  const key = line(first);
  if (method === "setStatus") {
    const text = line(content).trim();
    return { ...board, statuses: put(board.statuses, key, text ? { key, text } : undefined) };
  }
  if (method !== "setWidget") return board;
  // Anything but a list removes the widget, or is a component for Pi's terminal.
  const given: unknown[] = Array.isArray(content) ? content : [];
  const lines = [...given.slice(0, MAX_LINES).map(line), ...(given.length > MAX_LINES ? ["…"] : [])];
  const below = (options as { placement?: unknown } | undefined)?.placement === "belowEditor";
  return { ...board, widgets: put(board.widgets, key, lines.length > 0 ? { key, lines, below } : undefined) };
}
