import type { Span } from "./chips.ts";
import { isShell } from "./drafts.ts";

/** A word being typed that a menu can complete. The span includes its sign. */
export interface Trigger extends Span {
  readonly sign: "/" | "$" | "@";
  readonly query: string;
}

/** A slash counts only at the very start. In a shell command `$` and `@` are the shell's, and `$5` is a price. */
export function triggerAt(text: string, caret: number): Trigger | undefined {
  const [word = ""] = /\S*$/.exec(text.slice(Math.max(0, caret - 300), caret)) ?? [];
  const start = caret - word.length;
  const sign = word.charAt(0);
  const opens = sign === "@" || (sign === "/" && start === 0) || (sign === "$" && !/^\$\d/.test(word));
  return opens && !isShell(text) ? { sign, query: word.slice(1), start, end: caret } : undefined;
}
