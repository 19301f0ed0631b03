import type { Settings } from "../../host/settings.ts";
import type { Catalog, Model } from "../../protocol/models.ts";
import { folded } from "../search/text-match.ts";
import { generationsOf } from "./generations.ts";

/** One way to run a model: through a runtime and a provider. */
export interface Offering {
  readonly key: string;
  readonly runtime: string;
  readonly model: Model;
  readonly providerName: string;
  /** The user's own price, if they have set one. */
  readonly price?: { readonly input: number; readonly output: number };
  readonly ownPrice: boolean;
  readonly hidden: boolean;
  /** How many later versions of it the provider has. */
  readonly behind: number;
  readonly version: number;
  readonly legacy: boolean;
  readonly isNew: boolean;
  /** In lower case and without accents, for the search. */
  readonly name: string;
  readonly words: string;
}

const NEW_FOR_MS = 14 * 86_400_000;
/** The version before the latest is still in common use. */
const LEGACY_FROM = 2;

/** Returns a key that is unique across runtimes, for favourites and recent models. */
export function offeringKey(runtime: string, model: string): string {
  return runtime === "pi" ? model : `${runtime}:${model}`;
}

/** A runtime's models, in the user's order and then the catalog's. */
export function offeringsOf(
  runtime: string,
  { models, providers = [] }: Catalog,
  settings: Partial<Pick<Settings, "modelPreferences" | "modelPrices">>,
  now: number,
): Offering[] {
  const { hidden = [], order = [] } = settings.modelPreferences?.[runtime] ?? {};
  const hiddenKeys = new Set(hidden);
  const places = new Map(order.map((key, place) => [key, place]));
  const placeOf = ({ key }: Model): number => places.get(key) ?? order.length;
  const providerNames = new Map(providers.map(({ id, name }) => [id, name]));
  const generations = generationsOf(models.map(({ key }) => key));
  return models
    .toSorted((a, b) => placeOf(a) - placeOf(b))
    .map((model) => {
      const { behind = 0, version = 0, snapshot = false } = generations.get(model.key) ?? {};
      const providerName = providerNames.get(model.provider) ?? model.provider;
      const own = settings.modelPrices?.[model.key];
      // Resellers put the maker before the name.
      const name = folded(model.name.replace(/^[^:]+: /, ""));
      return {
        key: offeringKey(runtime, model.key),
        runtime,
        model,
        providerName,
        price: own ?? model.price,
        ownPrice: own !== undefined,
        hidden: hiddenKeys.has(model.key),
        behind,
        version,
        legacy: behind >= LEGACY_FROM || snapshot,
        isNew: now - (model.releasedAt ?? model.addedAt ?? -Infinity) < NEW_FOR_MS,
        name,
        words: `${name} ${name.replaceAll(/[^\p{L}\p{N}]/gu, "")} ${folded(`${model.key} ${providerName} ${runtime}`)}`,
      };
    });
}
