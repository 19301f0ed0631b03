import { worktreeSetupMachine } from "../../kits/workspace/machine.ts";
import { implies, type Model } from "./model.ts";
const STEPS = ["runHook", "copyFiles", "runScript"];

export default {
  machine: worktreeSetupMachine,
  tasks: ["runHook", "copyFiles", "runScript"],
  events: () => [{ type: "run" }, { type: "stop" }, { type: "skip" }],
  invariants: {
    "nothing runs unless a turn waits for it": ({ event, now }) =>
      implies(now.includes("runHook"), event.type === "run"),
    "files are copied only after the hook": ({ now }) => now.includes("copyFiles") === now.includes("runHook done"),
    "the script runs only once the files are there": ({ now }) =>
      now.includes("runScript") === now.includes("copyFiles done"),
    "a second thread joins the set-up that runs": ({ before, now }) =>
      implies(now.includes("runHook"), before.matches("unprepared")),
    "turns go ahead only after a good end, or at the user's word": ({ before, event, after, now }) =>
      implies(
        after.matches("ready") && !before.matches("ready"),
        event.type === "skip" || now.includes("runScript done"),
      ),
    "a worktree is set up once": ({ before, after, now }) =>
      implies(before.matches("ready"), after.matches("ready") && now.length === 0),
    "any other end says why": ({ before, after }) =>
      implies(before.matches("preparing") && after.matches("unprepared"), after.context.problem !== undefined),
    "a waiting turn starts the set-up, with a deadline and without the last problem": ({
      after,
      on,
      had,
      has,
      trace,
    }) =>
      implies(
        on("run") && !had(...STEPS) && trace("on skip", "runScript done") === "",
        has("runHook") && has("after deadline") && after.context.problem === undefined,
      ),
    "a good end or a skip lets turns go ahead": ({ after, on }) =>
      implies(on("skip", "runScript done"), after.matches("ready")),
    "a failure, a stop or the deadline ends the set-up": ({ after, on, had }) =>
      implies(
        on("runHook failed", "copyFiles failed", "runScript failed", "after deadline") || (on("stop") && had(...STEPS)),
        after.matches("unprepared"),
      ),
  },
  alwaysReachable: { "the prompt can always run in the end": (now) => now.matches("ready") },
} satisfies Model;
