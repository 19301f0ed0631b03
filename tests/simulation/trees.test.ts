import { expect, test } from "vitest";
import type { Counts } from "./simulate.ts";
import { simulateTrees } from "./trees.ts";

test("in trees of agents under faults, each report reaches its parent once, a stop ends the tree, and no parent starves", async () => {
  const counts: Counts = new Map();
  for (let seed = 1; seed <= 40; seed++) await simulateTrees(seed, counts);

  // A run in which nothing happens would pass too.
  const faults = ["crash", "worker death", "full disk", "stop", "stopped tree", "relayed answer"];
  const ends = [
    "agent done",
    "agent failed",
    "agent stopped",
    "agent at depth 2",
    "report as a result",
    "report as a prompt",
  ];
  expect([...faults, ...ends].filter((kind) => (counts.get(kind) ?? 0) < 3)).toEqual([]);
});

test.for([
  ["a turn that a child's runtime starts in the instant of a stop does not outlive it", 954],
  ["a question reaches the top past a parent that has finished", 1782],
  ["a turn whose place in line a late call has lent still starts", 10115],
  ["a turn that a runtime begins while it is being closed takes no report", 19901],
] as const)("%s", async ([, seed]) => {
  await expect(simulateTrees(seed)).resolves.toBeUndefined();
});
