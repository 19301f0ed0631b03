/** A change as `git diff -U0` gives it. Lines `start` up to `end` of the old file, which may be none, become `newStart` up to `newEnd`. */
export interface Hunk {
  readonly start: number;
  readonly end: number;
  readonly newStart: number;
  readonly newEnd: number;
}

/** Stands for a change of a file without lines, or for a new file. */
export const WHOLE_FILE: Hunk = { start: 1, end: Number.MAX_SAFE_INTEGER, newStart: 1, newEnd: 1 };

export function hunksIn(patch: string): Hunk[] {
  const rangeOf = (first: string, count: string): [number, number] => {
    // For no lines, Git names the line before them.
    const start = Number(first) + (count === "0" ? 1 : 0);
    return [start, start + Number(count)];
  };
  const headers = patch.matchAll(/(?<=\n)@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g);
  return [...headers].map(([, first = "", count = "1", newFirst = "", newCount = "1"]) => {
    const [[start, end], [newStart, newEnd]] = [rangeOf(first, count), rangeOf(newFirst, newCount)];
    return { start, end, newStart, newEnd };
  });
}

/** Where a hunk's old lines are once the same file has had the changes `since`. */
export function shifted(hunk: Hunk, since: readonly Hunk[]): Hunk {
  const shift = (line: number, edge: "newStart" | "newEnd"): number => {
    const last = since.findLast(({ start }) => start < line || (start === line && edge === "newStart"));
    if (!last) return line;
    return line < last.end ? last[edge] : line - last.end + last.newEnd;
  };
  const start = shift(hunk.start, "newStart");
  return { ...hunk, start, end: Math.max(start, shift(hunk.end, "newEnd")) };
}

/** Git also takes changes that only touch for a conflict. */
export const touches = (one: Hunk, other: Hunk): boolean => one.start <= other.end && other.start <= one.end;
