import { beforeAll, describe, expect, test } from "vitest";
import { MACHINES, MODELS } from "./catalogue.ts";
import { check, FOLLOWS_ITS_MACHINE, type Verdict } from "./model.ts";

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
  });

  test.each([FOLLOWS_ITS_MACHINE, ...Object.keys({ ...model.invariants, ...model.alwaysReachable })])(
    "%s",
    (sentence) => {
      expect(verdict.broken.get(sentence)).toBeUndefined();
    },
  );
});
