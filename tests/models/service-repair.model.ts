import { serviceRepairMachine } from "../../machines/service/repair.ts";
import { implies, type Model } from "./model.ts";

const FOUND = ["found.current", "found.working", "found.other"];

export default {
  machine: serviceRepairMachine,
  tasks: ["restart", "rewrite"],
  resources: ["look"],
  sentBy: Object.fromEntries(FOUND.map((type) => [type, "look"])),
  events: (snapshot) => (snapshot.matches("looking") ? FOUND.map((type) => ({ type })) : []),
  invariants: {
    "a service is restarted, then rewritten, once each": ({ trace }) =>
      ["", "restart", "restart,rewrite"].includes(trace("restart", "rewrite")),
    "neither is done to a host that is working or current": ({ event, now }) =>
      implies(now.includes("restart") || now.includes("rewrite"), event.type === "found.other"),
    "it gives up only after both": ({ after, trace }) =>
      implies(after.matches("failed"), trace("restart", "rewrite") === "restart,rewrite"),
    "success is what it saw, not what it did": ({ event, after }) =>
      implies(after.matches("current"), event.type === "found.current"),
    "it ends as current or postponed according to what it finds": ({ after, on }) =>
      implies(on("found.current"), after.matches("current")) &&
      implies(on("found.working"), after.matches("postponed")),
    "another version is met with a restart, then a rewrite, and then it gives up": ({ after, on, did, count }) =>
      implies(
        on("found.other"),
        [did("restart"), did("rewrite"), after.matches("failed")][count("on found.other") - 1] === true,
      ),
    "it looks again after each attempt, however that ended": ({ on, has }) =>
      implies(on("restart done", "restart failed", "rewrite done", "rewrite failed"), has("look")),
  },
  alwaysReachable: { "it can always come to an end": (snapshot) => snapshot.status === "done" },
} satisfies Model;
