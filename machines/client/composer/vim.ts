import type { Span } from "./chips.ts";
import {
  characterAfter,
  characterBefore,
  type Edit,
  lineEnd,
  lineStart,
  moveTo,
  skipBack,
  skipForward,
  WORD,
} from "./text-edit.ts";

export interface VimState {
  readonly mode: "insert" | "normal";
  /** The keys of a command that is not complete yet. */
  readonly pending: string;
  /** Whole lines end with a newline. */
  readonly register: string;
}

export const VIM_START: VimState = { mode: "insert", pending: "", register: "" };

export interface VimStep {
  readonly state: VimState;
  readonly edit?: Edit | "undo";
}

type Motion = (text: string, at: number) => number;
type Target = Span & { readonly lines?: boolean };

const SPACE = /\s/;
const PUNCTUATION = /[^\p{L}\p{N}\p{M}_\s]/u;
const classAt = (text: string, at: number): RegExp =>
  [SPACE, WORD].find((kind) => kind.test(text.charAt(at))) ?? PUNCTUATION;
const indent: Motion = (text, at) => skipForward(text, lineStart(text, at), /[ \t]/);
const right: Motion = (text, at) => Math.min(lineEnd(text, at), characterAfter(text, at));

function inLine(text: string, from: number, other: number): number {
  const at = lineStart(text, other) + from - lineStart(text, from);
  return at < lineEnd(text, other) ? characterBefore(text, at + 1) : lineEnd(text, other);
}

/** In normal mode the caret is on a character, so never past the last one of a line. */
const onCharacter: Motion = (text, at) =>
  at === lineEnd(text, at) ? Math.max(lineStart(text, at), characterBefore(text, at)) : at;

const MOTIONS: Record<string, Motion> = {
  h: (text, at) => Math.max(lineStart(text, at), characterBefore(text, at)),
  l: right,
  j: (text, at) => (lineEnd(text, at) < text.length ? inLine(text, at, lineEnd(text, at) + 1) : at),
  k: (text, at) => (lineStart(text, at) > 0 ? inLine(text, at, lineStart(text, at) - 1) : at),
  w: (text, at) => skipForward(text, at, classAt(text, at), SPACE),
  b(text, at) {
    const end = skipBack(text, at, SPACE);
    return skipBack(text, end, classAt(text, end - 1));
  },
  e(text, at) {
    const start = skipForward(text, characterAfter(text, at), SPACE);
    return Math.max(at, characterBefore(text, skipForward(text, start, classAt(text, start))));
  },
  "0": lineStart,
  "^": indent,
  $: lineEnd,
  gg: (text) => indent(text, 0),
  G: (text) => indent(text, text.length),
};
const BY_LINE = new Set(["j", "k", "gg", "G"]);
const SHORT_FORMS: Record<string, string> = { x: "dl", X: "dh", D: "d$", C: "c$", s: "cl", S: "cc", Y: "yy" };
const INSERTS: Record<string, (text: string, at: number) => Edit> = {
  i: (_, at) => moveTo(at),
  a: (text, at) => moveTo(right(text, at)),
  I: (text, at) => moveTo(indent(text, at)),
  A: (text, at) => moveTo(lineEnd(text, at)),
  o: (text, at) => ({ ...moveTo(lineEnd(text, at)), insert: "\n" }),
  O: (text, at) => ({ ...moveTo(lineStart(text, at)), insert: "\n", caret: lineStart(text, at) }),
};

function travel(name: string, count: number, text: string, from: number): number | undefined {
  const motion = MOTIONS[name];
  return motion && Array.from({ length: count }).reduce<number>((at) => motion(text, at), from);
}

function targetOf(operator: string, motion: string, count: number, text: string, at: number): Target | undefined {
  const kind = classAt(text, at) === SPACE ? /[^\S\n]/ : classAt(text, at);
  if (motion === "iw") return { start: skipBack(text, at, kind), end: skipForward(text, at, kind) };
  const to = motion === operator ? travel("j", count - 1, text, at) : travel(motion, count, text, at);
  if (to === undefined || (to === at && (motion === "j" || motion === "k"))) return undefined;
  const [start, end] = [Math.min(at, to), Math.max(at, to)];
  if (motion === operator || BY_LINE.has(motion))
    return { start: lineStart(text, start), end: lineEnd(text, end), lines: true };
  // `cw` keeps the space after the word, and a word motion never deletes the line break.
  if (motion === "w") {
    const lastWordEnd = Math.max(start, skipBack(text, end, SPACE));
    const keepsSpace = operator === "c" && lastWordEnd > start;
    return { start, end: keepsSpace ? lastWordEnd : Math.min(end, lineEnd(text, lastWordEnd)) };
  }
  return { start, end: motion === "e" ? characterAfter(text, end) : end };
}

function operate(state: VimState, operator: string, { start, end, lines = false }: Target, text: string): VimStep {
  const register = text.slice(start, end) + (lines ? "\n" : "") || state.register;
  if (operator === "y") return { state: { ...state, register }, edit: lines ? undefined : moveTo(start) };
  if (operator === "c") return { state: { ...state, register, mode: "insert" }, edit: { start, end, insert: "" } };
  const from = lines && end === text.length ? Math.max(0, start - 1) : start;
  const caret = lines ? lineStart(text, from) : from;
  return {
    state: { ...state, register },
    edit: { start: from, end: Math.min(text.length, end + Number(lines)), insert: "", caret },
  };
}

function put(register: string, after: boolean, text: string, at: number): Edit {
  if (!register.endsWith("\n")) {
    const start = after ? right(text, at) : at;
    return { ...moveTo(start), insert: register, caret: start + characterBefore(register, register.length) };
  }
  if (!after) return { ...moveTo(lineStart(text, at)), insert: register, caret: lineStart(text, at) };
  return { ...moveTo(lineEnd(text, at)), insert: `\n${register.slice(0, -1)}`, caret: lineEnd(text, at) + 1 };
}

function interpret(given: VimState, key: string, text: string, at: number): VimStep | undefined {
  const state = { ...given, pending: "" };
  if (key === "Escape" && given.mode === "insert")
    return { state: { ...state, mode: "normal" }, edit: moveTo(travel("h", 1, text, at) ?? at) };
  if (key === "Escape") return given.pending ? { state } : undefined;
  if (given.mode === "insert" || Array.from(key).length > 1) return undefined;

  const typed = given.pending + key;
  const [, before = "", command = ""] = /^([1-9]\d{0,3})?(.*)$/s.exec(typed) ?? [];
  const [, operator = "", after = "", rest = ""] =
    /^(?:([dcy])([1-9]\d{0,3})?)?(.*)$/s.exec(SHORT_FORMS[command] ?? command) ?? [];
  const count = Math.min(10_000, Number(before || 1) * Number(after || 1));
  if (rest === "" || rest === "g" || rest === (operator ? "i" : "r")) return { state: { ...state, pending: typed } };

  if (operator) {
    const target = targetOf(operator, rest, count, text, at);
    return target ? operate(state, operator, target, text) : { state };
  }
  const insert = INSERTS[rest];
  if (insert) return { state: { ...state, mode: "insert" }, edit: insert(text, at) };
  if (rest === "u") return { state, edit: "undo" };
  if (rest === "p" || rest === "P") return { state, edit: put(state.register, rest === "p", text, at) };
  if (rest.startsWith("r") && at < lineEnd(text, at))
    return { state, edit: { start: at, end: characterAfter(text, at), insert: key, caret: at } };
  const to = travel(rest, count, text, at);
  return { state, edit: to === undefined ? undefined : moveTo(to) };
}

/** Handles a key in Vim's normal mode, or Escape in insert mode. Returns `undefined` for a key that Vim ignores. */
export function vimStep(given: VimState, key: string, text: string, at: number): VimStep | undefined {
  const step = interpret(given, key, text, given.mode === "normal" ? onCharacter(text, at) : at);
  if (step?.state.mode !== "normal" || typeof step.edit !== "object") return step;
  const { start, end, insert, caret = start + insert.length } = step.edit;
  const edited = text.slice(0, start) + insert + text.slice(end);
  return { ...step, edit: { ...step.edit, caret: onCharacter(edited, caret) } };
}
