import { worktreeSetupMachine } from "../../kits/workspace/machine.ts";
import { implies, type Model } from "./model.ts";

const AFTER_CHECKOUT = ["runHook", "copyFiles", "runScript"];
const STEPS = ["checkOut", ...AFTER_CHECKOUT];

export default {
  machine: worktreeSetupMachine,
  tasks: STEPS,
  events: () => [{ type: "run" }, { type: "stop" }, { type: "skip" }],
  invariants: {
    "nothing starts unless a turn waits for it or the user goes on": ({ on, did }) =>
      implies(did("checkOut"), on("run", "skip")),
    "the hook runs after the checkout, unless the set-up was skipped": ({ on, did, trace }) =>
      did("runHook") === (on("checkOut done") && trace("on skip") === ""),
    "files are copied only after the hook": ({ now }) => now.includes("copyFiles") === now.includes("runHook done"),
    "the script runs only once the files are there": ({ now }) =>
      now.includes("runScript") === now.includes("copyFiles done"),
    "a second thread joins the set-up that runs": ({ had, did }) => implies(had(...STEPS), !did("checkOut")),
    "turns go ahead exactly after a good end, or after a skip once the files are checked out": (step) => {
      const { before, after, on, had, trace } = step;
      const isSkipped = (on("skip") && had(...AFTER_CHECKOUT)) || (on("checkOut done") && trace("on skip") !== "");
      return (after.matches("ready") && !before.matches("ready")) === (on("runScript done") || isSkipped);
    },
    "a worktree is set up once": ({ before, after, now }) =>
      implies(before.matches("ready"), after.matches("ready") && now.length === 0),
    "any other end says why": ({ before, after }) =>
      implies(before.matches("preparing") && after.matches("unprepared"), after.context.problem !== undefined),
    "a waiting turn or a skip starts the checkout, with a deadline and without the last problem": (step) => {
      const { before, after, on, has } = step;
      return implies(
        on("run", "skip") && before.matches("unprepared"),
        has("checkOut") && has("after deadline") && after.context.problem === undefined,
      );
    },
    "the files are shown as lacking from the start of a checkout until it has succeeded": ({ after, latest }) =>
      implies(
        !after.matches("ready"),
        Boolean(after.context.lacksFiles) === (latest("checkOut", "checkOut done") === "checkOut"),
      ),
    "a failure, a stop or the deadline ends the set-up": ({ after, on, had }) =>
      implies(
        on(...STEPS.map((step) => `${step} failed`), "after deadline") || (on("stop") && had(...STEPS)),
        after.matches("unprepared"),
      ),
  },
  alwaysReachable: { "the prompt can always run in the end": (now) => now.matches("ready") },
} satisfies Model;
