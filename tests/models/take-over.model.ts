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
  shows: (snapshot) => ({ serving: snapshot.matches("serving") }),
  invariants: {
    "a host is stopped only just after it was seen idle": ({ event, now }) =>
      implies(now.includes("stopHolder"), event.type === "held.idle"),
    "it waits for a working host without a limit": ({ on, has }) => implies(on("held.working"), has("after patience")),
    "it stops a host that keeps coming back only a limited number of times": ({ trace }) =>
      trace("stopHolder").split(",").length <= 2,
    "it ends either with the lock or with a reported failure, never both": ({ ended, trace }) =>
      (ended ? ["on claimed", "fail", "giveUp"] : [""]).includes(trace("on claimed", "fail", "giveUp")),
    "it serves exactly when it has the lock": ({ shown, on }) => shown.serving === on("claimed"),
    "an idle host that holds the lock is stopped and a silent one is waited for, up to the limits": ({
      input,
      on,
      did,
      has,
      count,
    }) =>
      implies(on("held.idle"), did(count("on held.idle") <= input.stops ? "stopHolder" : "giveUp")) &&
      implies(on("held.silent"), count("on held.silent") <= input.silences ? has("after pause") : did("giveUp")),
    "it tries the lock again after each wait and each stop": ({ on, has }) =>
      implies(on("after patience", "after pause", "stopHolder done"), has("claim")) &&
      implies(on("stopHolder failed"), has("after pause")),
    "an error ends it": ({ on, did }) => implies(on("broke"), did("fail")),
  },
  alwaysReachable: { "it can always come to an end": (snapshot) => snapshot.status === "done" },
} satisfies Model;
