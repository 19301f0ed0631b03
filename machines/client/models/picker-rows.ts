import { scorerFor } from "../search/text-match.ts";
import type { Offering } from "./offerings.ts";

export const SORTS = { relevance: "Relevance", price: "Price", context: "Context", newest: "Newest" };
export const BILLINGS = { any: "Any billing type", plan: "Included in a subscription", api: "Pay per token" };
export const ABILITIES = { images: "Supports images", thinking: "Supports thinking" };

export interface PickerView {
  /** A runtime's id, or `undefined` for the favourites of all runtimes. */
  readonly runtime: string | undefined;
  readonly query: string;
  readonly provider?: string;
  readonly sort: keyof typeof SORTS;
  readonly billing: keyof typeof BILLINGS;
  readonly abilities: readonly (keyof typeof ABILITIES)[];
  readonly showHidden: boolean;
  readonly unfolded: readonly Fold[];
}

export type Fold = "all" | "legacy";

export type PickerRow =
  /** `grouped`: under a heading that names its model. */
  | { readonly type: "model"; readonly key: string; readonly offering: Offering; readonly grouped?: boolean }
  | { readonly type: "fold"; readonly key: Fold; readonly count: number }
  | { readonly type: "heading"; readonly key: string; readonly label: string };

/** A list up to this length is shown in full while nothing is pinned. */
const SHORT_LIST = 8;

const costOf = ({ price }: Offering): number => (price ? price.input + price.output : Number.MAX_VALUE);
const dateOf = ({ model }: Offering): number => model.releasedAt ?? model.addedAt ?? 0;
const ORDERS: Record<PickerView["sort"], (a: Offering, b: Offering) => number> = {
  relevance: () => 0,
  price: (a, b) => Number(b.model.subscription) - Number(a.model.subscription) || costOf(a) - costOf(b),
  context: (a, b) => b.model.contextWindow - a.model.contextWindow,
  newest: (a, b) => dateOf(b) - dateOf(a) || a.behind - b.behind || b.version - a.version,
};

function passes({ model }: Offering, { billing, abilities }: PickerView): boolean {
  const can = { images: model.images, thinking: model.thinkingLevels.length > 0 };
  return (
    (billing === "any" || model.subscription === (billing === "plan")) && abilities.every((ability) => can[ability])
  );
}

const rowOf = (offering: Offering): PickerRow => ({ type: "model", key: offering.key, offering });

function searched(offerings: readonly Offering[], view: PickerView, pinned: ReadonlySet<string>): PickerRow[] {
  const score = scorerFor(view.query);
  const found = offerings
    .map((offering) => ({ offering, score: score(offering.name) || score(offering.words) / 5 }))
    .filter((scored) => scored.score > 0)
    .toSorted(
      (a, b) =>
        ORDERS[view.sort](a.offering, b.offering) ||
        b.score - a.score ||
        Number(pinned.has(b.offering.key)) - Number(pinned.has(a.offering.key)) ||
        b.offering.version - a.offering.version,
    )
    .map(({ offering }) => offering);
  return [...Map.groupBy(found, ({ name }) => name.replaceAll("-", " "))].flatMap(([name, same]): PickerRow[] => {
    const label = same[0]?.model.name.replace(/^[^:]+: /, "") ?? name;
    if (same.length === 1) return same.map(rowOf);
    return [
      { type: "heading", key: `heading ${name}`, label },
      ...same.map((offering) => ({ ...rowOf(offering), grouped: true })),
    ];
  });
}

/** `inUse`: the model in use and the one last chosen on each runtime, which are pinned like favourites. */
export function pickerRows(
  all: readonly Offering[],
  view: PickerView,
  { favourites, inUse }: { favourites: readonly string[]; inUse: readonly string[] },
): PickerRow[] {
  const pinned = new Set([...favourites, ...inUse]);
  const offerings = all.filter(
    (offering) =>
      (view.showHidden || !offering.hidden) &&
      (view.provider ?? offering.model.provider) === offering.model.provider &&
      passes(offering, view),
  );
  if (view.query.trim() !== "") return searched(offerings, view, pinned);

  const inOrder = (keys: readonly string[], among: readonly Offering[]): Offering[] =>
    keys.flatMap((key) => among.find((offering) => offering.key === key) ?? []).toSorted(ORDERS[view.sort]);
  if (view.runtime === undefined) return inOrder(favourites, offerings).map(rowOf);

  const own = offerings.filter(({ runtime }) => runtime === view.runtime);
  // A user who sorts or filters wants to see the results.
  const asked =
    view.sort !== "relevance" || view.billing !== "any" || view.abilities.length > 0 || view.provider !== undefined;
  const first = view.sort === "relevance" ? inOrder([...pinned], own) : [];
  const rest = own.filter((offering) => !first.includes(offering)).toSorted(ORDERS[view.sort]);
  const folds = !asked && rest.length > 1 && (first.length > 0 || own.length > SHORT_LIST);
  if (folds && !view.unfolded.includes("all")) {
    const lead = first.length > 0 ? first : rest.filter(({ legacy }) => !legacy).slice(0, SHORT_LIST);
    return [...lead.map(rowOf), { type: "fold", key: "all", count: own.length }];
  }
  const legacy = rest.filter((offering) => offering.legacy);
  const older: PickerRow[] =
    view.unfolded.includes("legacy") || legacy.length === 0
      ? legacy.map(rowOf)
      : [{ type: "fold", key: "legacy", count: legacy.length }];
  return [...[...first, ...rest.filter((offering) => !offering.legacy)].map(rowOf), ...older];
}
