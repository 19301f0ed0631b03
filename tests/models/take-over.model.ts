import { takeOverMachine } from "../../machines/service/take-over.ts";
import { implies, type Model } from "./model.ts";

const FOUND = ["claimed", "held.working", "held.idle", "held.silent", "broke"];

export default {
  machine: takeOverMachine,
  inputs: [{ stops: 2, silences: 2 }],
  tasks: ["stopHolder"],
  resources: ["claim"],
  sentBy: Object.fromEntries(FOUND.map((type) => [type, "claim"])),
  events: (snapshot) => (snapshot.matches("claiming") ? FOUND.map((type) => ({ type })) : []),
  invariants: {
    "a host is stopped only just after it was seen idle": ({ event, now }) =>
      implies(now.includes("stopHolder"), event.type === "held.idle"),
    "it waits for turns for as long as they take": ({ event, after }) =>
      implies(event.type === "held.working", after.matches("awaitingTurns")),
    "it does not fight for ever with whatever starts hosts again": ({ trace }) =>
      trace("stopHolder").split(",").length <= 2,
    "it serves only with the lock": ({ event, after }) => implies(after.matches("serving"), event.type === "claimed"),
    "it never fails without saying why": ({ after, trace }) =>
      after.matches("failed") === (trace("fail", "giveUp") !== ""),
  },
  alwaysReachable: { "it can always come to an end": (snapshot) => snapshot.status === "done" },
} satisfies Model;
