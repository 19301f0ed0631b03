import { beforeAll, describe, expect, test } from "vitest";
import { MACHINES, MODELS } from "./catalogue.ts";
import { check, RUNS_CLEANLY, type Verdict } from "./check.ts";

test("every machine has a model", () => {
  expect(MODELS.map(({ machine }) => machine.id).toSorted()).toEqual(
    MACHINES.map(({ machine }) => machine.id).toSorted(),
  );
});

describe.each(MODELS.map((model) => [model.machine.id, model] as const))("the %s machine", (_, model) => {
  let verdict: Verdict;
  beforeAll(async () => {
    verdict = await check(model);
  }, 120_000);

  test("a path covers every transition", () => {
    expect(verdict.uncovered).toEqual([]);
    expect(verdict.complete).toBe(true);
  });

  test("the condition of every implication holds on some path", () => {
    expect(verdict.vacuous).toEqual([]);
  });

  test("every effect and event that the model names exists", () => {
    expect(verdict.unknown).toEqual([]);
  });

  test.each([RUNS_CLEANLY, ...Object.keys({ ...model.invariants, ...model.alwaysReachable })])("%s", (sentence) => {
    expect(verdict.broken.get(sentence)).toBeUndefined();
  });
});
