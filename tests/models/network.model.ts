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
    "while it is off, nothing is watched, surveyed or opened": ({ after, now }) =>
      implies(after.matches("off"), !["watchFiles", "survey", "arrange"].some((name) => now.includes(name))),
    "a survey of earlier settings is abandoned for a new one": ({ before, event, now }) =>
      implies(
        event.wanted === true && before.matches({ on: "surveying" }),
        now.includes("survey released") && now.includes("survey"),
      ),
    "a changed certificate is read, and closes nothing": ({ before, event, now }) =>
      implies(
        event.type === "files.changed" && before.matches("on"),
        now.includes("survey") && !now.includes("closeAll"),
      ),
    "surveys are thorough from a change of settings until one has ended": ({ did, latest, argsOf }) =>
      implies(did("survey"), argsOf("survey")[1] === (latest("watchFiles", "arrange") === "watchFiles")),
    "turning it on starts a survey and watches the files": ({ event, did, has }) =>
      implies(event.wanted === true, did("survey") && has("watchFiles")),
    "a survey arranges the listeners, and is repeated after a while": ({ on, did, had, has }) =>
      implies(on("surveyed") && had("survey"), did("arrange") && has("after recheck")) &&
      implies(on("after recheck"), did("survey")),
  },
  alwaysReachable: { "it can always come to rest": (now) => now.matches({ on: "resting" }) },
} satisfies Model;
