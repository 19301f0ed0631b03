import type { Span } from "./chips.ts";
import { isShell } from "./drafts.ts";

/** The word being typed, if a menu can complete it. The span includes its `/`, `@`, `#` or `$`. */
export interface Trigger extends Span {
  readonly sign: "/" | "$" | "@" | "#";
  readonly query: string;
}

/** A slash counts only at the start of the text. In a shell command no sign opens a menu, and `$5` is a price. */
export function triggerAt(text: string, caret: number): Trigger | undefined {
  const [word = ""] = /\S*$/.exec(text.slice(Math.max(0, caret - 300), caret)) ?? [];
  const start = caret - word.length;
  const sign = word.charAt(0);
  const opens =
    sign === "@" ||
    (sign === "#" && !word.startsWith("##")) ||
    (sign === "/" && start === 0) ||
    (sign === "$" && !/^\$\d/.test(word));
  return opens && !isShell(text) ? { sign, query: word.slice(1), start, end: caret } : undefined;
}
