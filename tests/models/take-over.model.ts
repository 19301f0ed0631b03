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
    "it serves as soon as it has the lock": ({ after, on }) => implies(on("claimed"), after.matches("serving")),
    "an idle holder is stopped and a silent one is waited for, up to the limits": ({ input, on, did, has, count }) =>
      implies(on("held.idle"), did(count("on held.idle") <= input.stops ? "stopHolder" : "giveUp")) &&
      implies(on("held.silent"), count("on held.silent") <= input.silences ? has("after pause") : did("giveUp")),
    "it tries the lock again after each wait and each stop": ({ on, has }) =>
      implies(on("after patience", "after pause", "stopHolder done"), has("claim")) &&
      implies(on("stopHolder failed"), has("after pause")),
    "an error ends it": ({ on, did }) => implies(on("broke"), did("fail")),
  },
  alwaysReachable: { "it can always come to an end": (snapshot) => snapshot.status === "done" },
} satisfies Model;
