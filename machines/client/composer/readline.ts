import {
  characterAfter,
  characterBefore,
  type Edit,
  type Field,
  lineEnd,
  lineStart,
  moveTo,
  skipBack,
  skipForward,
  WORD,
} from "./text-edit.ts";

type Motion = (text: string, at: number) => number;

const NOT_WORD = /[^\p{L}\p{N}\p{M}_]/u;
const wordBack: Motion = (text, at) => skipBack(text, at, NOT_WORD, WORD);
const wordForward: Motion = (text, at) => skipForward(text, at, NOT_WORD, WORD);

const MOVES: Record<string, Motion> = {
  "ctrl+a": lineStart,
  "ctrl+e": lineEnd,
  "ctrl+b": characterBefore,
  "ctrl+f": characterAfter,
  "alt+b": wordBack,
  "alt+f": wordForward,
};
const DELETES: Record<string, Motion> = { "ctrl+h": characterBefore, "ctrl+d": characterAfter };
const KILLS: Record<string, Motion> = {
  "ctrl+u": lineStart,
  "ctrl+k": (text, at) => Math.max(lineEnd(text, at), characterAfter(text, at)),
  "ctrl+w": (text, at) => skipBack(text, at, /\s/, /\S/),
  "alt+backspace": wordBack,
  "alt+d": wordForward,
};

/** Where Control is the system's shortcut key, these mean select all, sidebar, find, search and redo. */
export const CONTESTED_CHORDS = new Set(["ctrl+a", "ctrl+b", "ctrl+f", "ctrl+k", "ctrl+y"]);

/** What a chord does in Readline, if anything. `killed` is the text that Control-Y puts back. */
export function readlineEdit(
  chord: string,
  { text, start, end }: Field,
  killed: string,
): { edit: Edit; killed: string } | undefined {
  if (chord === "ctrl+y") return { edit: killed ? { start, end, insert: killed } : moveTo(end), killed };
  const move = MOVES[chord];
  if (move) return { edit: moveTo(move(text, start)), killed };
  const to = (DELETES[chord] ?? KILLS[chord])?.(text, start);
  if (to === undefined) return undefined;
  const span = start === end ? { start: Math.min(start, to), end: Math.max(start, to) } : { start, end };
  return { edit: { ...span, insert: "" }, killed: (chord in KILLS && text.slice(span.start, span.end)) || killed };
}
