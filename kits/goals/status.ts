import { counted } from "tau/kit";
import type { KitStatus } from "../common/api.ts";
import type { Goal } from "./protocol.ts";

const NAMED_FILES = 5;

function passedStatus({ changedTests }: Goal): KitStatus {
  const passed = { state: "passed", untilNextTurn: true } as const;
  if (changedTests.length === 0) return { ...passed, label: "Check passed" };
  const more = changedTests.length - NAMED_FILES;
  const files = changedTests.slice(0, NAMED_FILES).join(", ") + (more > 0 ? ` and ${counted(more, "other")}` : "");
  const detail = `The check passed, but the agent changed the tests or the check itself: ${files}.`;
  return { ...passed, label: "Passed, tests changed", detail };
}

/** What the thread's row, the inbox and the CLI say about a goal. */
export function statusOf(goal: Goal): KitStatus | undefined {
  const { stage, round, limits, reason, isDefault } = goal;
  const count = `${round} of ${limits.rounds}`;
  switch (stage) {
    case "skipped":
      return undefined;
    case "working":
    case "handingBack":
      return { state: "running", label: isDefault && round === 1 ? "Check follows" : `Round ${count}` };
    case "checking":
      return { state: "running", label: round === 0 ? "Checking" : `Check ${count}` };
    case "stopping":
      return { state: "running", label: "Stopping the check" };
    case "paused":
      return { state: "watching", label: "Check waits", detail: "The check runs once a turn has completed." };
    case "passed":
      return passedStatus(goal);
    case "stopped":
      // Stopping an ordinary turn is no failure, even if the project has a default check.
      if (isDefault && round === 1 && goal.output === undefined) return undefined;
      return { state: "failed", label: "Check stopped", detail: "The goal was stopped.", untilNextTurn: true };
    case "failed": {
      const detail = `The check has not passed. ${reason}`;
      return { state: "failed", label: "Check failed", detail, reason: "check", untilNextTurn: true };
    }
  }
}
