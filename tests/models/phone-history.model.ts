import { phoneHistoryMachine } from "../../machines/client/phone-history.ts";
import { implies, type Model } from "./model.ts";

export default {
  machine: phoneHistoryMachine,
  inputs: [{ at: 1 }],
  events: () => ["shown", "arrived"].flatMap((type) => [0, 1, 2].map((depth) => ({ type, depth }))),
  invariants: {
    "nothing is written while the browser is on its way back": ({ after, now }) =>
      implies(after.matches("rewinding"), !now.includes("write")),
    "the page's own way back closes nothing": ({ before, now }) =>
      implies(before.matches("rewinding"), !now.includes("stepOut") && !now.includes("follow")),
    "the user's back steps out, and writes nothing": ({ before, event, now }) =>
      implies(
        before.matches("settled") && event.type === "arrived" && event.depth < before.context.at,
        now.join() === "stepOut",
      ),
    "it never goes back past the list": ({ before, event, now, all }) =>
      implies(
        now.includes("rewind"),
        (all.at(-1)!.args[0] as number) <= (event.type === "arrived" ? event.depth : before.context.at),
      ),
    "once written, the history is as deep as the screen": ({ after, now }) =>
      implies(now.includes("write"), after.context.at === after.context.wanted),
  },
  alwaysReachable: { "it always settles": (snapshot) => snapshot.matches("settled") },
} satisfies Model;
