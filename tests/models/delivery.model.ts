import { deliveryMachine } from "../../machines/client/delivery.ts";
import { implies, type Model } from "./model.ts";

const both = [false, true];

export default {
  machine: deliveryMachine,
  inputs: both.flatMap((online) => both.flatMap((yields) => both.map((cancelled) => ({ online, yields, cancelled })))),
  tasks: ["deliver", "recall"],
  events: ({ context }) => [{ type: context.online ? "link.down" : "link.up" }],
  invariants: {
    "nothing is asked while the link is down, or before the tab that wrote it has had its try": ({ after }) =>
      implies(
        Object.keys(after.children).length > 0 && after.status === "active",
        after.context.online && !after.context.yields,
      ),
    "an item is forgotten only once the host has acknowledged it": ({ now }) =>
      now.includes("forget") === now.includes("deliver done"),
    "what was cancelled or refused is never sent": ({ after, now }) =>
      implies(after.context.cancelled || after.context.refusal !== undefined, !now.includes("deliver")),
    "a refusal is followed by a recall, before the user is told": ({ now }) =>
      implies(now.includes("deliver failed"), now.join() === "deliver failed,recall"),
    "it gives up only if the recall fails too": ({ now }) => now.includes("giveUp") === now.includes("recall failed"),
    "an item that takes long is marked, and an attempt that is under way goes on": ({ before, event, now }) =>
      implies(event.type.includes("patience"), now[0] === "markLate" && (before.context.yields || now.length === 1)),
  },
  alwaysReachable: { "it can always end": (snapshot) => snapshot.matches("over") },
} satisfies Model;
