import { keepAwakeMachine } from "../../machines/service/keep-awake.ts";
import { implies, type Model } from "./model.ts";

export default {
  machine: keepAwakeMachine,
  resources: ["hold"],
  sentBy: { lost: "hold" },
  events: (snapshot) => [
    { type: "wanted" },
    { type: "unwanted" },
    ...(snapshot.matches("holding") ? [{ type: "lost", reason: "Denied" }] : []),
  ],
  invariants: {
    "a turn holds the machine awake, unless the system has just refused": ({ before, event, after }) =>
      implies(event.type === "wanted" && !before.matches("refused"), after.matches({ holding: "needed" })),
    "one hold lasts from a turn to the next that follows at once": ({ event, now }) =>
      implies(["wanted", "unwanted"].includes(event.type), !now.includes("hold released")),
    "only time ends a hold that is not needed": ({ before, event, after }) =>
      implies(event.type.startsWith("xstate.after"), before.matches({ holding: "lingering" }) && after.matches("free")),
    "a lost hold is reported, and not tried again in a loop": ({ event, now }) =>
      implies(event.type === "lost", now.includes("report") && !now.includes("hold")),
    "a hold that is no longer needed is kept for a short time": ({ on, had, has }) =>
      implies(on("unwanted") && had("hold"), has("hold") && has("after grace")),
    "a lost hold is released, and tried again only for the next turn": ({ on, did, had, has, previous }) =>
      implies(on("lost"), !has("hold")) &&
      implies(on("wanted") && !had("hold"), did("hold") === (previous("on wanted", "on unwanted") !== "on wanted")),
  },
  alwaysReachable: { "the machine can always sleep again": (snapshot) => snapshot.matches("free") },
} satisfies Model;
