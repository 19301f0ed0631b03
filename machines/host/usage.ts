import type { Catalog } from "../protocol/models.ts";
import type { Usage } from "../protocol/thread.ts";
import type { Todo } from "../protocol/todos.ts";
import type { Settings } from "./settings.ts";

/** The kinds of token that are counted and priced separately. */
export const TOKEN_KINDS = ["input", "output", "cacheRead", "cacheWrite"] as const;

/** Tokens of each kind, and their cost as the runtime reported it. */
export type Spending = Record<(typeof TOKEN_KINDS)[number] | "cost", number>;

/** The totals that take a whole journal to compute, counted up to `mark`. */
export interface Tally {
  readonly mark: number;
  readonly byModel: ReadonlyMap<string, Spending>;
  readonly turns: number;
  readonly contextTokens?: number;
  readonly contextWindow?: number;
  readonly mode?: string;
  readonly todos?: readonly Todo[];
  /** The entry at which `todos` held, for a journal that has to search for the list. */
  readonly todosAt?: string;
}

/**
 * Adds up what a thread has spent. A price that the user has set replaces the runtime's, and cached tokens without a
 * price cost as much as input.
 */
export function usageOf(
  tally: Omit<Tally, "mark">,
  prices: Settings["modelPrices"],
  isCovered: (model: string) => boolean,
): Usage {
  const { turns, contextTokens, contextWindow } = tally;
  const usage: Usage = { cost: 0, covered: 0, tokens: 0, turns, contextTokens, contextWindow };
  for (const [model, spent] of tally.byModel) {
    const price = Object.hasOwn(prices, model) ? prices[model] : undefined;
    const cost = price
      ? TOKEN_KINDS.reduce((sum, kind) => sum + spent[kind] * (price[kind] ?? price.input), 0) / 1e6
      : spent.cost;
    usage[isCovered(model) ? "covered" : "cost"] += cost;
    usage.tokens += TOKEN_KINDS.reduce((sum, kind) => sum + spent[kind], 0);
  }
  return usage;
}

/** Whether a subscription pays for a model. A program has one account, and may report a model by another name than it lists. */
export function isCovered(catalog: Catalog | undefined, model: string): boolean {
  const { models = [], program } = catalog ?? {};
  return (models.find(({ key }) => key === model) ?? (program && models[0]))?.subscription ?? false;
}
