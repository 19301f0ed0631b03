import fuzzysort from "fuzzysort";

/** Returns the items that match, best first. An empty query returns all items in their order. */
export function matching<Item>(items: readonly Item[], query: string, ...keys: ((item: Item) => string)[]): Item[] {
  if (query.trim() === "") return [...items];
  return fuzzysort.go(query, items, { keys, limit: items.length, threshold: 0.25 }).map(({ obj }) => obj);
}
