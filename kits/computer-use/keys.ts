import { Refusal } from "tau/kit";

export type Modifier = "ctrl" | "alt" | "shift" | "super";

/** `key` is one character, or the X name of another key. */
export interface Chord {
  readonly key: string;
  readonly modifiers: readonly Modifier[];
}

/** Models write keys as browsers, X and macOS name them. The first name in each row is the one that is used. */
const MODIFIERS: readonly (readonly [Modifier, ...string[]])[] = [
  ["ctrl", "control", "controlormeta"],
  ["alt", "option"],
  ["shift"],
  ["super", "meta", "cmd", "command", "win"],
];
const KEYS: readonly (readonly [string, ...string[]])[] = [
  ["Return", "enter"],
  ["Escape", "esc"],
  ["Page_Up", "pageup"],
  ["Page_Down", "pagedown"],
  ["Delete", "del"],
  ["+", "plus"],
  ["-", "minus"],
  ["space", " "],
  ...["Up", "Down", "Left", "Right"].map((name) => [name, `arrow${name}`] as const),
  ...["Tab", "BackSpace", "Insert", "Home", "End", "Menu"].map((name) => [name] as const),
  ...Array.from({ length: 12 }, (_, index) => [`F${index + 1}`] as const),
];

function lookUp<Name extends string>(rows: readonly (readonly [Name, ...string[]])[], given: string): Name | undefined {
  return rows.find((names) => names.some((name) => name.toLowerCase() === given.toLowerCase()))?.[0];
}

/** Returns `undefined` if it does not know one of the names. */
export function chordOf(held: readonly string[], name: string): Chord | undefined {
  const modifiers = held.flatMap((given) => lookUp(MODIFIERS, given) ?? []);
  // Control+S means the key S, without Shift.
  const character = /^\P{C}$/u.test(name) ? (held.length > 0 ? name.toLowerCase() : name) : undefined;
  const key = lookUp(KEYS, name) ?? character;
  return key === undefined || modifiers.length < held.length ? undefined : { key, modifiers };
}

/** Reads a key with its modifiers, such as `Control+Shift+s` or `Control++`. */
export function parseChord(text: string): Chord {
  const names = text.split(/\+(?!$)/).map((name) => name.trim() || name);
  const chord = chordOf(names.slice(0, -1), names.at(-1) ?? "");
  if (chord) return chord;
  throw new Refusal(
    "invalid",
    `${JSON.stringify(text)} is not a key. Give one character or a name such as Enter, Escape, ArrowUp, PageDown or F5, after any of Control+, Alt+, Shift+ and Meta+.`,
  );
}
