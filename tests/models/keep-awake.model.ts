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
    "a new turn keeps the existing hold, and cancels its release": ({ on, had, has }) =>
      implies(on("wanted") && had("hold"), has("hold") && !has("after grace")),
    "the start or end of a turn never releases the hold at once": ({ event, now }) =>
      implies(["wanted", "unwanted"].includes(event.type), !now.includes("hold released")),
    "the hold is released when the grace time ends, which runs only while no turn does": ({ on, has, latest }) =>
      implies(on("after grace"), !has("hold")) &&
      implies(has("after grace"), latest("on wanted", "on unwanted") === "on unwanted"),
    "a lost hold is reported, and not tried again in a loop": ({ event, now }) =>
      implies(event.type === "lost", now.includes("report") && !now.includes("hold")),
    "a hold that is no longer needed is kept for a short time": ({ on, had, has }) =>
      implies(on("unwanted") && had("hold"), has("hold") && has("after grace")),
    "a lost hold is released, and tried again only for the next turn": ({ on, did, had, has, previous }) =>
      implies(on("lost"), !has("hold")) &&
      implies(on("wanted") && !had("hold"), did("hold") === (previous("on wanted", "on unwanted") !== "on wanted")),
  },
  alwaysReachable: { "the computer can always sleep again": (snapshot) => snapshot.matches("free") },
} satisfies Model;
