import type { Span } from "./chips.ts";

/** A word being typed that a menu can complete. The span includes its sign. */
export interface Trigger extends Span {
  readonly sign: "/" | "$" | "@";
  readonly query: string;
}

/** A slash counts only at the very start; in a shell command, `$` is the shell's. */
export function triggerAt(text: string, caret: number): Trigger | undefined {
  const [word = ""] = /\S*$/.exec(text.slice(Math.max(0, caret - 300), caret)) ?? [];
  const start = caret - word.length;
  const sign = word.charAt(0);
  const opens = sign === "@" || (sign === "/" && start === 0) || (sign === "$" && !text.startsWith("!"));
  return opens ? { sign, query: word.slice(1), start, end: caret } : undefined;
}
