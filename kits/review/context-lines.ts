// The unchanged lines between hunks. They come from the file's old version, so they are counted by its line numbers.
import type { ShownFile } from "./comments.ts";
import type { Hunk, Line } from "./protocol.ts";

/** What Git puts around each change. A hunk that ends with fewer has reached the end of the file. */
const CONTEXT_LINES = 3;

export interface Expansion {
  /** All lines of the old version. */
  readonly lines: readonly string[];
  readonly revealed: ReadonlySet<number>;
}

/** Hidden lines, from `first` to `last`. At the end of a file that has not been fetched, `last` is infinite. */
export interface Gap {
  readonly first: number;
  readonly last: number;
}

const endOf = ({ start, count }: Hunk["old"]): number => start + count;

/** The gap above the hunk with that index, or with the number of hunks, below the last one. */
export function gapAt({ hunks, kind, status, oldLength }: ShownFile, index: number): Gap | undefined {
  if (kind !== "text" || status === "added" || status === "deleted") return undefined;
  const [above, below] = [hunks[index - 1], hunks[index]];
  const first = above ? endOf(above.old) : 1;
  const mayContinue =
    above !== undefined && above.lines.slice(-CONTEXT_LINES).every(({ sign, unended }) => sign === " " && !unended);
  const last = below ? below.old.start - 1 : mayContinue ? (oldLength ?? Infinity) : 0;
  return first <= last ? { first, last } : undefined;
}

/** Adds the revealed lines to the hunks that they touch. Each hunk keeps its index, by which it is staged. */
export function expanded(file: ShownFile, { lines, revealed }: Expansion): ShownFile {
  const between = (from: number, to: number, shift: number): Line[] =>
    lines.slice(from - 1, to - 1).map((text, at) => ({ sign: " ", text, old: from + at, new: from + at + shift }));
  let free = 1;
  const hunks = file.hunks.map((hunk, index): Hunk => {
    const limit = file.hunks[index + 1]?.old.start ?? lines.length + 1;
    let [start, end] = [hunk.old.start, endOf(hunk.old)];
    while (start > free && revealed.has(start - 1)) start--;
    while (end < limit && revealed.has(end)) end++;
    free = end;
    const above = between(start, hunk.old.start, hunk.new.start - hunk.old.start);
    const below = between(endOf(hunk.old), end, endOf(hunk.new) - endOf(hunk.old));
    if (above.length + below.length === 0) return hunk;
    const widened = (side: Hunk["old"]): Hunk["old"] => ({
      start: side.start - above.length,
      count: side.count + above.length + below.length,
    });
    // Git named the function above the hunk's old start.
    const heading = above.length > 0 ? "" : hunk.heading;
    return { heading, old: widened(hunk.old), new: widened(hunk.new), lines: [...above, ...hunk.lines, ...below] };
  });
  return { ...file, hunks, oldLength: lines.length };
}
