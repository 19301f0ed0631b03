import { diffArrays } from "diff";

export const MARKERS = { mine: "<<<<<<< Your text", between: "=======", theirs: ">>>>>>> On disk" } as const;
/** Past this many changed lines, all from the first change to the last count as one, so that the page stays responsive. */
const MAX_ALIGNED_CHANGES = 2000;

/** The lines of the base from `from` up to `to` became `lines`. */
interface Hunk {
  readonly from: number;
  to: number;
  lines: string[];
}

function hunksOf(base: string[], changed: string[]): Hunk[] {
  const parts = diffArrays(base, changed, { maxEditLength: MAX_ALIGNED_CHANGES });
  if (!parts) {
    const shorter = Math.min(base.length, changed.length);
    let [from, tail] = [0, 0];
    while (from < shorter && base[from] === changed[from]) from++;
    while (from + tail < shorter && base.at(-1 - tail) === changed.at(-1 - tail)) tail++;
    return [{ from, to: base.length - tail, lines: changed.slice(from, changed.length - tail) }];
  }
  const hunks: Hunk[] = [];
  let at = 0;
  for (const { added, removed, count, value } of parts) {
    const last = hunks.at(-1);
    const hunk = last?.to === at ? last : { from: at, to: at, lines: [] };
    if (!added) at += count;
    if (!added && !removed) continue;
    if (hunk !== last) hunks.push(hunk);
    if (added) hunk.lines = hunk.lines.concat(value);
    hunk.to = at;
  }
  return hunks;
}

/** The lines of the base from `from` up to `to`, with these hunks applied. */
function applied(base: string[], from: number, to: number, hunks: Hunk[]): string[] {
  const parts = hunks.flatMap((hunk, at) => [base.slice(hunks[at - 1]?.to ?? from, hunk.from), hunk.lines]);
  return [...parts, base.slice(hunks.at(-1)?.to ?? from, to)].flat();
}

const marked = (mine: string[], theirs: string[]): string[] =>
  [MARKERS.mine, mine, MARKERS.between, theirs, MARKERS.theirs].flat();

/**
 * Both sides' changes to `base`, line by line. Where they differ on the same or neighbouring lines, both versions are
 * kept between markers, as in Git. Without a base, that is so for every difference.
 */
export function mergeTexts(base: string | undefined, mine: string, theirs: string): string {
  const [myLines, theirLines] = [mine.split("\n"), theirs.split("\n")];
  if (base === undefined) {
    const hunks = hunksOf(myLines, theirLines);
    for (const hunk of hunks) hunk.lines = marked(myLines.slice(hunk.from, hunk.to), hunk.lines);
    return applied(myLines, 0, myLines.length, hunks).join("\n");
  }
  const baseLines = base.split("\n");
  const myHunks = new Set(hunksOf(baseLines, myLines));
  const groups: { from: number; to: number; my: Hunk[]; their: Hunk[] }[] = [];
  for (const hunk of [...myHunks, ...hunksOf(baseLines, theirLines)].toSorted((a, b) => a.from - b.from)) {
    const last = groups.at(-1);
    const group = last && hunk.from <= last.to ? last : { from: hunk.from, to: hunk.to, my: [], their: [] };
    if (group !== last) groups.push(group);
    group.to = Math.max(group.to, hunk.to);
    (myHunks.has(hunk) ? group.my : group.their).push(hunk);
  }
  const merged = groups.map(({ from, to, my, their }): Hunk => {
    const [ours, others] = [applied(baseLines, from, to, my), applied(baseLines, from, to, their)];
    const isSame = ours.length === others.length && ours.every((line, at) => line === others[at]);
    return { from, to, lines: my.length === 0 ? others : their.length === 0 || isSame ? ours : marked(ours, others) };
  });
  return applied(baseLines, 0, baseLines.length, merged).join("\n");
}
