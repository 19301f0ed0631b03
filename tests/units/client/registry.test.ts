import { expect, test } from "vitest";
import { Registry } from "../../../machines/kit/registry.ts";
import { defineSlot } from "../../../machines/kit/slot.ts";

const names = defineSlot<string>("names");
const total = defineSlot("total", (numbers: readonly number[]) => numbers.reduce((sum, number) => sum + number, 0));

test("a slot combines what kits offer, and removing a kit removes all it added", () => {
  const registry = new Registry();
  registry.add("one", [names.of("a"), total.of(1)]);
  const remove = registry.add("two", [names.of("b"), total.of(2)]);
  expect([registry.read(names), registry.read(total)]).toEqual([["a", "b"], 3]);
  remove();
  expect([registry.read(names), registry.read(total)]).toEqual([["a"], 1]);
});

test("a slot's value stays the same object until a kit that contributes to it is added or removed", () => {
  const registry = new Registry();
  registry.add("one", [names.of("a")]);
  const before = registry.read(names);
  registry.add("two", [total.of(2)]);
  expect(registry.read(names)).toBe(before);
  expect(() => registry.add("one", [])).toThrow("already loaded");
});
