import { unseenWindowMachine } from "../../machines/window/unseen-window.ts";
import { implies, type Model } from "./model.ts";

export default {
  machine: unseenWindowMachine,
  tasks: ["start", "stop"],
  events: () => ["needed", "linked", "used", "left"].map((type) => ({ type })),
  invariants: {
    "it is started only for a call": ({ now, event }) => implies(now.includes("start"), event.type === "needed"),
    "only time stops it": ({ now, event }) => implies(now.includes("stop"), event.type.startsWith("xstate.after")),
    "a start that comes to nothing says why": ({ before, after }) =>
      implies(
        before.matches("starting") && (after.matches("off") || after.matches("stopping")),
        Boolean(after.context.problem),
      ),
  },
  alwaysReachable: { "it can always end": (snapshot) => snapshot.matches("off") },
} satisfies Model;
