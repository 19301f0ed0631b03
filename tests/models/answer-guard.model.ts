import { answerGuardMachine } from "../../machines/client/composer/answer-guard.ts";
import { implies, type Model } from "./model.ts";

export default {
  machine: answerGuardMachine,
  events: () => [{ type: "shown" }, { type: "hidden" }, { type: "pressed" }],
  shows: (snapshot) => snapshot.matches("ready"),
  invariants: {
    "a question takes an answer only after the wait": ({ on, shown, wasShown }) =>
      implies(shown && !wasShown, on("after settle")),
    "a question takes an answer once the wait is over": ({ on, shown }) => implies(on("after settle"), shown),
    "whatever comes into view gets a whole wait": ({ on, shown, timerMs }) =>
      implies(on("shown"), !shown && timerMs !== undefined),
    "a press that comes too early starts the wait again": ({ on, had, timerMs }) =>
      implies(on("pressed") && had("after settle"), timerMs !== undefined),
    "a press after the wait does not start another": ({ on, shown, wasShown }) =>
      implies(on("pressed") && wasShown, shown),
    "time in a hidden tab does not count": ({ latest, shown, has }) =>
      implies(latest("on shown", "on hidden") !== "on shown", !shown && !has("after settle")),
  },
  alwaysReachable: { "a question can always be answered": (snapshot) => snapshot.matches("ready") },
} satisfies Model;
