import { deliveryMachine } from "../../machines/client/outbox/delivery.ts";
import { implies, type Model, type Step } from "./model.ts";

const both = [false, true];
const isOnline = ({ latest, input }: Step) =>
  (latest("on link.up", "on link.down") ?? (input.online ? "on link.up" : "")) === "on link.up";
const isOver = ({ latest }: Step) => latest("deliver done", "recall done", "recall failed") !== undefined;

export default {
  machine: deliveryMachine,
  inputs: both.flatMap((online) => both.flatMap((yields) => both.map((cancelled) => ({ online, yields, cancelled })))),
  tasks: ["deliver", "recall"],
  events: ({ context }) => [{ type: context.online ? "link.down" : "link.up" }],
  invariants: {
    "an item is removed only once the host has acknowledged it": ({ now }) =>
      now.includes("forget") === now.includes("deliver done"),
    "a refusal is followed by a recall, before the user is told": ({ now }) =>
      implies(now.includes("deliver failed"), now.join() === "deliver failed,recall"),
    "it gives up only if the recall fails too": ({ now }) => now.includes("giveUp") === now.includes("recall failed"),
    "a slow item is marked as late, and an attempt that is under way continues": ({ input, now, on }) =>
      implies(on("after patience"), now[0] === "markLate" && (input.yields || now.length === 1)),
    "it is delivered or recalled exactly while the link is up, once the tab that wrote it has had time to try": (
      step,
    ) => {
      const { input, has, trace } = step;
      return (
        has("deliver", "recall") === (!isOver(step) && isOnline(step) && (!input.yields || trace("markLate") !== ""))
      );
    },
    "it is recalled exactly if it was cancelled or refused": ({ input, has, trace }) =>
      implies(has("deliver", "recall"), has("recall") === (input.cancelled || trace("deliver failed") !== "")),
    "the recall of a refused item carries the refusal": ({ input, did, argsOf }) =>
      implies(did("recall") && !input.cancelled, argsOf("recall")[0] === "It went wrong."),
    "it ends with the host's answer": (step) => step.ended === isOver(step),
    "the timer that marks it as late starts at once, and runs only once": (step) =>
      step.has("after patience") === (!isOver(step) && step.trace("markLate") === ""),
  },
  alwaysReachable: { "it can always end": (snapshot) => snapshot.matches("over") },
} satisfies Model;
