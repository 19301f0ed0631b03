import { updatesMachine } from "../../machines/window/updates.ts";
import { implies, type Model } from "./model.ts";

export default {
  machine: updatesMachine,
  inputs: [{ hasFeed: true }, { hasFeed: false }],
  tasks: ["download"],
  resources: ["check"],
  events: () => [
    { type: "check" },
    { type: "checked" },
    { type: "checked", newer: "2.0.0" },
    { type: "check.failed", problem: "No route." },
  ],
  invariants: {
    "without a feed it does nothing": ({ after, all }) => implies(!after.context.hasFeed, all.length === 0),
    "only a newer version is fetched": ({ now, event }) => implies(now.includes("download"), event.newer === "2.0.0"),
    "a version is ready only once it has been fetched": ({ after, trace }) =>
      after.matches("ready") === (trace("download done") !== ""),
    "a failure is kept for the user to see": ({ after, now }) =>
      implies(now.includes("download failed"), after.context.problem === "It went wrong."),
  },
  alwaysReachable: {
    "with a feed, an update can always be had": (snapshot) => snapshot.matches("ready") || snapshot.matches("off"),
  },
} satisfies Model;
