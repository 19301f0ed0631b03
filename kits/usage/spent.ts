import { format } from "tau/kit/view";

/** Formats what was paid for some tokens. If neither a price nor a subscription accounts for them, it is unknown. */
export function formatSpent({ cost, covered, tokens }: { cost: number; covered: number; tokens: number }): string {
  return tokens > 0 && cost + covered === 0 ? "Unknown" : format.cost(cost);
}
