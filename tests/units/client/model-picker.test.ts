import { expect, test } from "vitest";
import { withAddedDates } from "../../../actors/host/model-catalog.ts";
import { generationsOf } from "../../../machines/client/models/generations.ts";
import { marksOf } from "../../../machines/client/models/marks.ts";
import { offeringsOf } from "../../../machines/client/models/offerings.ts";
import { pickerAction } from "../../../machines/client/models/picker-keys.ts";
import { pickerRows, type PickerView } from "../../../machines/client/models/picker-rows.ts";
import type { Model } from "../../../machines/protocol/models.ts";

function model(key: string, name: string, more: Partial<Model> = {}): Model {
  return {
    key,
    name,
    provider: key.split("/")[0]!,
    contextWindow: 100,
    thinkingLevels: [],
    images: false,
    subscription: false,
    ...more,
  };
}
const price = (input: number) => ({ price: { input, output: 0 } });
const PI = [
  model("maker/big-3", "Big 3", price(9)),
  model("maker/big-4", "Big 4", { ...price(8), contextWindow: 900 }),
  model("maker/big-4-5", "Big 4.5", { ...price(7), images: true }),
  model("maker/small-1", "Small 1", price(1)),
  model("router/maker/big-4.5", "Maker: Big 4.5", price(6)),
];
const OTHER = [model("maker/big-4-5", "Big 4.5", { ...price(20), subscription: true })];

function rows(view: Partial<PickerView>, pins: { favourites?: string[]; inUse?: string[] } = {}, settings = {}) {
  const offerings = Object.entries({ pi: PI, other: OTHER }).flatMap(([id, models]) =>
    offeringsOf(id, { models, modes: [] }, settings, 0),
  );
  const usual = {
    runtime: "pi",
    query: "",
    sort: "relevance",
    billing: "any",
    abilities: [],
    showHidden: false,
    unfolded: [],
  } as const;
  return pickerRows(offerings, { ...usual, ...view }, { favourites: [], inUse: [], ...pins }).map(({ key }) => key);
}

test("pinned models come first, the rest are behind Show all, and old generations are in their own collapsed group", () => {
  const pins = { favourites: ["maker/small-1", "other:maker/big-4-5"], inUse: ["maker/big-4"] };
  expect(rows({}, pins)).toEqual(["maker/small-1", "maker/big-4", "all"]);
  expect(rows({ unfolded: ["all"] }, pins)).toEqual([
    "maker/small-1",
    "maker/big-4",
    "maker/big-4-5",
    "router/maker/big-4.5",
    "legacy",
  ]);
  expect(rows({ unfolded: ["all", "legacy"] }, pins).at(-1)).toBe("maker/big-3");
  expect(rows({ runtime: undefined }, pins)).toEqual(pins.favourites);
});

test("the search covers all runtimes, and groups a model's offerings under its name", () => {
  expect(rows({ query: "big45" })).toEqual([
    "heading big 4.5",
    "maker/big-4-5",
    "router/maker/big-4.5",
    "other:maker/big-4-5",
  ]);
});

test("sorting by price puts subscriptions before API offerings, and uses the user's own prices", () => {
  expect(rows({ query: "4.5", sort: "price" }).slice(1)).toEqual([
    "other:maker/big-4-5",
    "router/maker/big-4.5",
    "maker/big-4-5",
  ]);
  expect(rows({ sort: "price" }, {}, { modelPrices: { "maker/big-4": { input: 0, output: 0 } } })[0]).toBe(
    "maker/big-4",
  );
});

test("the newest model is the one released last, not the one listed last", () => {
  const models = [
    model("a/undated", "Undated"),
    model("a/old", "Old", { releasedAt: 1, addedAt: 9 }),
    model("a/arrived", "Arrived", { addedAt: 2 }),
    model("a/recent", "Recent", { releasedAt: 3 }),
  ];
  const view: PickerView = {
    runtime: "pi",
    query: "",
    sort: "newest",
    billing: "any",
    abilities: [],
    showHidden: false,
    unfolded: [],
  };
  const sorted = pickerRows(offeringsOf("pi", { models, modes: [] }, {}, 0), view, { favourites: [], inUse: [] });
  expect(sorted.map(({ key }) => key)).toEqual(["a/recent", "a/arrived", "a/old", "a/undated"]);
});

test("the list applies sorting, filters, hidden models and the user's order", () => {
  expect(rows({ sort: "context" })[0]).toBe("maker/big-4");
  expect(rows({ sort: "newest", provider: "maker" })).toEqual([
    "maker/big-4-5",
    "maker/small-1",
    "maker/big-4",
    "legacy",
  ]);
  expect([rows({ abilities: ["images"] }), rows({ query: "big", billing: "plan" })]).toEqual([
    ["maker/big-4-5"],
    ["other:maker/big-4-5"],
  ]);
  const modelPreferences = { pi: { hidden: ["maker/big-4-5"], order: ["maker/small-1"] } };
  expect(rows({}, {}, { modelPreferences })).toEqual([
    "maker/small-1",
    "maker/big-4",
    "router/maker/big-4.5",
    "legacy",
  ]);
  expect(rows({ showHidden: true }, {}, { modelPreferences })).toContain("maker/big-4-5");
});

test("a version is read from the model's id, and a size or a date is not mistaken for one", () => {
  const keys = [
    "a/opus-4-5",
    "a/opus-4-5-20251101",
    "a/opus-4-10",
    "a/opus-5",
    "a/llama-3-70b",
    "a/llama-3-8b",
    "a/gpt-4o",
    "b/opus-4",
  ];
  const read = generationsOf(keys);
  expect(keys.map((key) => read.get(key)?.behind)).toEqual([2, 2, 1, 0, 0, 0, 0, 0]);
  expect(keys.filter((key) => read.get(key)?.snapshot)).toEqual(["a/opus-4-5-20251101"]);
});

test("a model is marked as new for two weeks after it is added to a known provider", () => {
  const listed = withAddedDates(
    [model("maker/small-1", ""), model("maker/big-5", ""), model("fresh/one", "")],
    PI,
    1000,
  );
  const newAt = (now: number) =>
    offeringsOf("pi", { models: withAddedDates(listed, listed, now), modes: [] }, {}, now).filter(({ isNew }) => isNew);
  expect([newAt(2000).map(({ key }) => key), newAt(15 * 86_400_000)]).toEqual([["maker/big-5"], []]);
});

test("a model shows one logo on its provider's own runtime and two elsewhere, and a subscription shows its product's logo", () => {
  const [pi, codex] = [
    { id: "pi", homeProviders: [] },
    { id: "codex", homeProviders: ["openai"] },
  ];
  expect(marksOf({ provider: "openai", subscription: true }, codex)).toEqual(["codex"]);
  expect(marksOf({ provider: "openai", subscription: false }, pi)).toEqual(["openai", "pi"]);
  expect(marksOf({ provider: "anthropic", subscription: true }, pi)).toEqual(["claude-code", "pi"]);
});

test("an arrow key leaves the search field only when the caret is at its start or end", () => {
  const place = { column: "models", hasLevels: true, atStart: false, atEnd: true } as const;
  expect([pickerAction("left", place), pickerAction("right", place)]).toEqual([
    undefined,
    { type: "column", to: "thinking" },
  ]);
  expect(pickerAction("right", { ...place, hasLevels: false })).toBeUndefined();
});
