import type { Edit } from "../../machines/client/composer/text-edit.ts";

/** Text with `|` for the caret. */
export function unmarked(marked: string): { text: string; at: number } {
  return { text: marked.replace("|", ""), at: marked.indexOf("|") };
}

export function edited(marked: string, { start, end, insert, caret = start + insert.length }: Edit): string {
  const { text } = unmarked(marked);
  const next = text.slice(0, start) + insert + text.slice(end);
  return `${next.slice(0, caret)}|${next.slice(caret)}`;
}
