import { worktreeSetupMachine } from "../../kits/workspace/machine.ts";
import { implies, type Model } from "./model.ts";

const AFTER_CHECKOUT = ["fillSubmodules", "runHook", "copyFiles", "runScript"];
const STEPS = ["checkOut", ...AFTER_CHECKOUT];

export default {
  machine: worktreeSetupMachine,
  tasks: STEPS,
  events: () => [{ type: "run" }, { type: "stop" }, { type: "skip" }],
  shows: (snapshot) => ({ ...snapshot.context, ready: snapshot.matches("ready") }),
  invariants: {
    "nothing starts unless a turn waits for it or the user skips the set-up": ({ on, did }) =>
      implies(did("checkOut"), on("run", "skip")),
    "submodules are filled after the checkout, unless the set-up was skipped": ({ on, did, trace }) =>
      did("fillSubmodules") === (on("checkOut done") && trace("on skip") === ""),
    "the hook runs once the submodules are there": ({ on, did }) => did("runHook") === on("fillSubmodules done"),
    "files are copied only after the hook": ({ now }) => now.includes("copyFiles") === now.includes("runHook done"),
    "the script runs only once the files are there": ({ now }) =>
      now.includes("runScript") === now.includes("copyFiles done"),
    "a second thread joins the running set-up instead of starting another": ({ had, did }) =>
      implies(had(...STEPS), !did("checkOut")),
    "turns may run exactly after a successful set-up, or after a skip once the files are checked out": ({
      shown,
      wasShown,
      on,
      had,
      trace,
    }) => {
      const isSkipped = (on("skip") && had(...AFTER_CHECKOUT)) || (on("checkOut done") && trace("on skip") !== "");
      return (shown.ready && !wasShown.ready) === (on("runScript done") || isSkipped);
    },
    "a worktree is set up once": ({ shown, wasShown, now }) => implies(wasShown.ready, shown.ready && now.length === 0),
    "a waiting turn or a skip starts the checkout, with a deadline and without the last problem": ({
      shown,
      wasShown,
      on,
      had,
      has,
    }) =>
      implies(
        on("run", "skip") && !wasShown.ready && !had(...STEPS),
        has("checkOut") && has("after deadline") && shown.problem === undefined,
      ),
    "the files are shown as missing from the start of a checkout until it has succeeded": ({ shown, latest }) =>
      implies(!shown.ready, Boolean(shown.lacksFiles) === (latest("checkOut", "checkOut done") === "checkOut")),
    "a failure, a stop or the deadline ends the set-up, and the reason is shown": ({ shown, on, had, has }) =>
      implies(
        on(...STEPS.map((step) => `${step} failed`), "after deadline") || (on("stop") && had(...STEPS)),
        !has(...STEPS) && shown.problem !== undefined,
      ),
  },
  alwaysReachable: { "the prompt can always run in the end": (now) => now.matches("ready") },
} satisfies Model;
