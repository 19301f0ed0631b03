import type { RuntimeInfo } from "../../protocol/host.ts";

/** A subscription shows the logo of the product that it is sold as. */
const PLAN_PRODUCTS = new Map([["anthropic", "claude-code"]]);

/** Returns at most two logos for a model: its provider's, and its runtime's unless the provider makes that runtime. */
export function marksOf(
  { provider, subscription }: { provider: string; subscription: boolean },
  runtime: Pick<RuntimeInfo, "id" | "homeProviders">,
): string[] {
  if (provider === runtime.id || runtime.homeProviders.includes(provider)) return [runtime.id];
  return [(subscription && PLAN_PRODUCTS.get(provider)) || provider, runtime.id];
}
