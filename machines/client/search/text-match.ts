/** Returns the text in lower case and without accents. */
export function folded(text: string): string {
  return text.normalize("NFKD").replaceAll(/\p{M}/gu, "").toLowerCase();
}

const IN_WORD = /[\p{L}\p{N}]/u;

function startsAWord(word: string, text: string): boolean {
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1))
    if (!IN_WORD.test(text.charAt(at - 1))) return true;
  return false;
}

/**
 * Scores folded texts against a query whose words may come in any order: 4 for an exact match, 3 for a prefix, 2 if
 * each query word starts a word, 1 if each occurs anywhere, and otherwise 0.
 */
export function scorerFor(query: string): (text: string) => number {
  const words = folded(query).split(/\s+/).filter(Boolean);
  const whole = words.join(" ");
  return (text) => {
    if (!words.every((word) => text.includes(word))) return 0;
    if (text.startsWith(whole)) return text.replace(/\.{3}$/, "") === whole ? 4 : 3;
    return words.every((word) => startsAWord(word, text)) ? 2 : 1;
  };
}

export interface Findable {
  readonly label: string;
  /** Extra words that match it but are not shown. */
  readonly keywords?: string;
}

/** The items that match, best first: by their labels, then by their keywords. Ties keep their order. */
export function ranked<Item extends Findable>(items: readonly Item[], query: string): Item[] {
  if (query.trim() === "") return [...items];
  const score = scorerFor(query);
  const scoreOf = ({ label, keywords }: Item): number =>
    score(folded(label)) || (keywords ? score(folded(`${label} ${keywords}`)) / 5 : 0);
  return items
    .map((item) => ({ item, score: scoreOf(item) }))
    .filter((scored) => scored.score > 0)
    .toSorted((a, b) => b.score - a.score)
    .map(({ item }) => item);
}
