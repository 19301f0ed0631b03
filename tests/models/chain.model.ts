import { chainMachine } from "../../kits/chains/machine.ts";
import { implies, type Model } from "./model.ts";

const TASKS = ["takeOverWork", "release"];
const STANDINGS = ["on others-running", "on other-failed", "on others-succeeded"];

export default {
  machine: chainMachine,
  tasks: TASKS,
  resources: ["follow"],
  events: () => [
    { type: "others-running", detail: "It waits." },
    { type: "other-failed", detail: "One failed." },
    { type: "others-succeeded" },
    { type: "unblocked" },
  ],
  invariants: {
    "the others are followed until the prompt is no longer blocked": ({ has, ended }) => has("follow") === !ended,
    "work is taken over as soon as all have succeeded, also after a failure": ({ on, had, did }) =>
      did("takeOverWork") === (on("others-succeeded") && had("follow") && !had(...TASKS)),
    "nothing is taken over or released while another thread is running or has failed": ({ has, latest }) =>
      implies(has(...TASKS), latest(...STANDINGS) === "on others-succeeded"),
    "the prompt is released exactly when the work is there": ({ on, did }) =>
      did("release") === on("takeOverWork done"),
    "the wait ends with the release, or when the user ends it": ({ ended, trace }) =>
      ended === (trace("release done", "on unblocked") !== ""),
    "the thread says what it waits for, and why it cannot start": ({ on, had, did }) =>
      did("showWaiting") === (on("others-running") && had("follow")) &&
      did("showFailed") === (on("other-failed", "release failed") && had("follow")) &&
      did("showStuck") === on("takeOverWork failed") &&
      did("showUnblocked") === (on("unblocked") && had("follow")),
  },
  alwaysReachable: { "the wait can always end": (now) => now.matches("over") },
} satisfies Model;
