import { expect, test } from "vitest";
import { type Counts, simulate } from "./simulate.ts";

test("over 1,000 seeds of faults, no prompt is lost, duplicated or reordered, clients agree, and nothing hangs or leaks", async () => {
  const counts: Counts = new Map();
  for (let seed = 1; seed <= 1000; seed++) await simulate(seed, counts);

  // A run in which nothing happens would pass too.
  const faults = ["cut", "repeat", "worker death", "full disk", "crash", "sleep", "reload"];
  const wishes = ["steer", "stop", "resume", "resume at reset", "send now", "withdraw", "answer"];
  const fates = ["completed", "stopped", "failed", "limited", "interrupted", "withdrawn"].map(
    (kind) => `prompt ${kind}`,
  );
  expect([...faults, ...wishes, ...fates].filter((kind) => (counts.get(kind) ?? 0) < 20)).toEqual([]);
});

test("a stop that arrives as a turn ends does not hold the queue after a later turn", async () => {
  await expect(simulate(3620)).resolves.toBeUndefined();
});
