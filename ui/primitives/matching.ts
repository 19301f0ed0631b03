import fuzzysort from "fuzzysort";

/** The items that match, best first; all of them, as they stand, for an empty query. */
export function matching<Item>(items: readonly Item[], query: string, ...keys: ((item: Item) => string)[]): Item[] {
  if (query.trim() === "") return [...items];
  return fuzzysort.go(query, items, { keys, limit: items.length, threshold: 0.25 }).map(({ obj }) => obj);
}
