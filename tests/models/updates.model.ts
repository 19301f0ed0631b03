import { updatesMachine, updateStateOf } from "../../machines/window/updates.ts";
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
  shows: updateStateOf,
  invariants: {
    "without a feed it does nothing": ({ input, all }) => implies(!input.hasFeed, all.length === 0),
    "only a newer version is fetched": ({ now, event }) => implies(now.includes("download"), event.newer === "2.0.0"),
    "a version is ready only once it has been fetched": ({ shown, trace }) =>
      (shown.status === "ready") === (trace("download done") !== ""),
    "a failed download is shown to the user": ({ shown, on }) =>
      implies(on("download failed"), shown.problem === "It went wrong."),
    "with a feed, the first check follows soon after the start": ({ input, on, has }) =>
      implies(on("init"), has("after afterStart") === input.hasFeed),
    "a check is made when it is due or asked for, with a deadline and without the last result": ({
      shown,
      on,
      had,
      has,
    }) =>
      implies(
        on("after afterStart", "after hour") || (on("check") && had("after afterStart", "after hour")),
        has("check") && has("after checkDeadline") && shown.problem === undefined && shown.version === undefined,
      ),
    "a newer version is fetched, and its number is shown": ({ event, shown, on, had, has }) =>
      implies(
        on("checked") && had("check") && event.newer !== undefined,
        has("download") && shown.version === event.newer,
      ),
    "a check that finds nothing or fails is repeated in an hour": ({ event, shown, on, had, has }) =>
      implies(
        on("download failed", "after checkDeadline") ||
          (on("checked", "check.failed") && had("check") && event.newer === undefined),
        has("after hour") && (shown.problem === undefined) === on("checked"),
      ),
  },
  alwaysReachable: {
    "with a feed, an update can always become ready": (snapshot) =>
      snapshot.matches("ready") || snapshot.matches("off"),
  },
} satisfies Model;
