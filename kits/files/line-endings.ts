import { diffArrays } from "diff";

export const BOM = "\uFEFF";
const ENDING = /\r\n?|\n/g;
/** With more changed lines than this, finding the unchanged ones would block the host. */
const MAX_ALIGNED_CHANGES = 500;

/** Returns the text with the line endings that an editor uses. */
export const plain = (stored: string): string => stored.replace(/^\uFEFF/, "").replaceAll(ENDING, "\n");

/** For each line of `after`, the line of `before` that it equals or replaces. A new line has none. */
function origins(before: string[], after: string[]): (number | undefined)[] {
  const parts = diffArrays(before, after, { maxEditLength: MAX_ALIGNED_CHANGES });
  if (!parts) {
    const places = Map.groupBy([...before.keys()].toReversed(), (at) => before[at]);
    return after.map((line) => places.get(line)?.pop());
  }
  let [at, replaced] = [0, 0];
  return parts.flatMap(({ added, removed, count }) => {
    const [from, known] = added ? [at - replaced, replaced] : [at, count];
    if (!added) at += count;
    replaced = removed ? count : 0;
    return removed ? [] : Array.from({ length: count }, (_, step) => (step < known ? from + step : undefined));
  });
}

/** Returns `edited` with the BOM of `stored`. Each line keeps its ending, and a new line gets the most common one. */
export function storedLike(stored: string, edited: string): string {
  const bom = stored.startsWith(BOM) ? BOM : "";
  const endings = stored.match(ENDING) ?? [];
  const kinds = [...Map.groupBy(endings, (ending) => ending).values()].toSorted((a, b) => b.length - a.length);
  const usual = kinds[0]?.[0] ?? "\n";
  if (kinds.length < 2) return bom + edited.replaceAll("\n", usual);

  const lines = edited.split("\n");
  const from = origins(plain(stored).split("\n"), lines);
  let last = "";
  const ended = lines.slice(0, -1).map((line, at) => {
    const ending = endings[from[at] ?? -1] ?? usual;
    // A CR and then an LF would read as one ending.
    last = last === "\r" && line === "" && ending === "\n" ? "\r\n" : ending;
    return line + last;
  });
  return bom + ended.join("") + (lines.at(-1) ?? "");
}
