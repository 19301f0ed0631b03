import { serviceRepairMachine } from "../../machines/service/repair.ts";
import { implies, type Model } from "./model.ts";

const FOUND = ["found.current", "found.working", "found.other"];

export default {
  machine: serviceRepairMachine,
  tasks: ["restart", "rewrite"],
  resources: ["look"],
  sentBy: Object.fromEntries(FOUND.map((type) => [type, "look"])),
  events: (snapshot) => (snapshot.matches("looking") ? FOUND.map((type) => ({ type })) : []),
  shows: ({ status, value }) => ({ outcome: status === "done" ? value : undefined }),
  invariants: {
    "a service is restarted, then rewritten, once each": ({ trace }) =>
      ["", "restart", "restart,rewrite"].includes(trace("restart", "rewrite")),
    "a host that is working or up to date is neither restarted nor rewritten": ({ event, now }) =>
      implies(now.includes("restart") || now.includes("rewrite"), event.type === "found.other"),
    "it gives up only after both a restart and a rewrite": ({ shown, trace }) =>
      implies(shown.outcome === "failed", trace("restart", "rewrite") === "restart,rewrite"),
    "it reports success only after it has seen the current version running": ({ shown, on }) =>
      implies(shown.outcome === "current", on("found.current")),
    "it succeeds if it finds the current version, and is postponed if it finds a working host": ({ shown, on }) =>
      implies(on("found.current"), shown.outcome === "current") &&
      implies(on("found.working"), shown.outcome === "postponed"),
    "finding another version leads to a restart, then to a rewrite, and then to giving up": ({
      shown,
      on,
      did,
      count,
    }) =>
      implies(
        on("found.other"),
        [did("restart"), did("rewrite"), shown.outcome === "failed"][count("on found.other") - 1] === true,
      ),
    "it checks again after each attempt, whatever the attempt's result": ({ on, has }) =>
      implies(on("restart done", "restart failed", "rewrite done", "rewrite failed"), has("look")),
  },
  alwaysReachable: { "it can always come to an end": (snapshot) => snapshot.status === "done" },
} satisfies Model;
