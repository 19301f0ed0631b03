import { worktreeSetupMachine } from "../../kits/workspace/machine.ts";
import { implies, type Model } from "./model.ts";

const STEPS = ["runHook", "copyFiles", "runScript"];

export default {
  machine: worktreeSetupMachine,
  tasks: ["runHook", "copyFiles", "runScript"],
  events: () => [{ type: "run" }, { type: "stop" }, { type: "skip" }],
  shows: (snapshot) => ({ ready: snapshot.matches("ready"), problem: snapshot.context.problem }),
  invariants: {
    "nothing runs unless a turn waits for it": ({ event, now }) =>
      implies(now.includes("runHook"), event.type === "run"),
    "files are copied only after the hook": ({ now }) => now.includes("copyFiles") === now.includes("runHook done"),
    "the script runs only once the files are there": ({ now }) =>
      now.includes("runScript") === now.includes("copyFiles done"),
    "a second thread joins the running set-up instead of starting another": ({ did, had }) =>
      implies(did("runHook"), !had(...STEPS)),
    "turns may run exactly once the set-up has succeeded or the user has skipped it": ({ shown, trace }) =>
      shown.ready === (trace("on skip", "runScript done") !== ""),
    "a worktree is set up once": ({ now, previous }) =>
      implies(previous("on skip", "runScript done") !== undefined, now.length === 0),
    "a waiting turn starts the set-up, with a deadline and without the last problem": ({
      shown,
      on,
      had,
      has,
      trace,
    }) =>
      implies(
        on("run") && !had(...STEPS) && trace("on skip", "runScript done") === "",
        has("runHook") && has("after deadline") && shown.problem === undefined,
      ),
    "a failure, a stop or the deadline ends the set-up, and the reason is shown": ({ shown, on, had, has }) =>
      implies(
        on("runHook failed", "copyFiles failed", "runScript failed", "after deadline") || (on("stop") && had(...STEPS)),
        !has(...STEPS) && shown.problem !== undefined,
      ),
  },
  alwaysReachable: { "the prompt can always run in the end": (now) => now.matches("ready") },
} satisfies Model;
