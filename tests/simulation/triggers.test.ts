import { afterEach, expect, test, vi } from "vitest";
import { Jobs } from "../../actors/host/jobs/jobs.ts";
import { Ledger } from "../../actors/host/store/ledger.ts";
import { RunningGoal } from "../../kits/goals/goal.ts";
import { GoalStore } from "../../kits/goals/stored.ts";
import { Runs } from "../../kits/schedules/runs.ts";
import type { Counts } from "./simulate.ts";
import { simulateTriggers } from "./triggers/simulate.ts";

afterEach(() => void vi.restoreAllMocks());

test("over 300 seeds of crashes, sleep and clock changes, no trigger is lost or doubled", async () => {
  const counts: Counts = new Map();
  for (let seed = 1; seed <= 300; seed++) await simulateTriggers(seed, counts);

  // A run in which nothing happens would pass too.
  const faults = [
    "crash",
    "crash in a write",
    "crash in a trigger's job",
    "sleep or clock set forward",
    "clock set back",
  ];
  const results = [
    "trigger delivered",
    "repeat of a delivered trigger",
    "goal passed",
    "goal failed",
    "goal stopped",
    "late scheduled run",
    "punctual scheduled run",
  ];
  expect([...faults, ...results].filter((kind) => (counts.get(kind) ?? 0) < 5)).toEqual([]);
});

test.each<[string, () => unknown, RegExp]>([
  [
    "a trigger's id is forgotten with the receipts",
    () => vi.spyOn(Ledger.prototype, "causeOf").mockReturnValue(undefined),
    /reached the agent twice/,
  ],
  ["a crash ends a trigger's job", () => vi.spyOn(Jobs.prototype, "resume").mockReturnValue(), /A job has not ended/],
  [
    "a restart holds a trigger's prompt",
    () => vi.spyOn(Ledger.prototype, "isTriggered").mockReturnValue(false),
    /was lost/,
  ],
  [
    "a goal does not send a round's prompt",
    () => vi.spyOn(RunningGoal.prototype, "handBack").mockResolvedValue(),
    /prompt was lost/,
  ],
  [
    "a goal is not stored",
    () => vi.spyOn(GoalStore.prototype, "changed").mockReturnValue(),
    /The goal was lost|lost or doubled/,
  ],
  [
    "Stop leaves a round's prompt on its way",
    () => vi.spyOn(RunningGoal.prototype, "takeBack").mockResolvedValue(),
    /after the goal had stopped/,
  ],
  [
    "a scheduled run is stored but gets no thread",
    () => vi.spyOn(Runs.prototype, "startThread").mockResolvedValue(),
    /A run was lost/,
  ],
  [
    "a schedule does not wait for its last run",
    () => vi.spyOn(Runs.prototype, "awaitEnd").mockResolvedValue({ state: "succeeded" }),
    /Two runs overlap/,
  ],
])("the simulation objects if %s", async (_, plant, objection) => {
  plant();
  let found: string | undefined;
  for (let seed = 1; seed <= 1000 && !objection.test(found ?? ""); seed++)
    await simulateTriggers(seed).catch((error: Error) => (found = error.message));
  expect(found).toMatch(objection);
});
