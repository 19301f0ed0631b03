import { networkMachine } from "../../machines/host/network/network.ts";
import { implies, type Model } from "./model.ts";

export default {
  machine: networkMachine,
  resources: ["watchFiles", "survey"],
  sentBy: { surveyed: "survey", "files.changed": "watchFiles" },
  events: () => [
    { type: "configured", wanted: true },
    { type: "configured", wanted: false },
    { type: "files.changed" },
    { type: "surveyed", plan: "a plan" },
  ],
  invariants: {
    "turning it off closes every listener in the same step": ({ event, now }) =>
      implies(event.wanted === false, now.includes("closeAll")),
    "while it is off, nothing is watched, surveyed or opened": ({ did, has, argsOf }) =>
      implies(!argsOf("on configured")[0]?.wanted, !has("watchFiles", "survey", "after recheck") && !did("arrange")),
    "a survey of earlier settings is abandoned for a new one": ({ event, did, had }) =>
      implies(event.wanted === true && had("survey"), did("survey released") && did("survey")),
    "a changed certificate is read, and closes nothing": ({ on, did, had }) =>
      implies(on("files.changed") && had("watchFiles"), did("survey") && !did("closeAll")),
    "after a change of settings, surveys are thorough until one has finished": ({ did, latest, argsOf }) =>
      implies(did("survey"), argsOf("survey")[1] === (latest("watchFiles", "arrange") === "watchFiles")),
    "turning it on starts a survey and watches the files": ({ event, did, has }) =>
      implies(event.wanted === true, did("survey") && has("watchFiles")),
    "a survey arranges the listeners, and is repeated after a while": ({ on, did, had, has }) =>
      implies(on("surveyed") && had("survey"), did("arrange") && has("after recheck")) &&
      implies(on("after recheck"), did("survey")),
  },
  alwaysReachable: { "it can always become idle": (now) => now.matches({ on: "resting" }) },
} satisfies Model;
