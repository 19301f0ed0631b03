import { delegationMachine } from "../../kits/agents/machine.ts";
import { implies, type Model } from "./model.ts";

const SEEN = [
  { type: "seen.working" },
  { type: "seen.delegating" },
  { type: "seen.cut-short" },
  { type: "seen.ended", ending: { kind: "done" } },
];

export default {
  machine: delegationMachine,
  inputs: [{ open: false }, { open: true }],
  tasks: ["send", "stop", "report"],
  resources: ["watch"],
  sentBy: Object.fromEntries(SEEN.map(({ type }) => [type, "watch"])),
  events: (now) => [
    ...(now.matches("supervising") ? SEEN : []),
    { type: "order" },
    { type: "follow" },
    { type: "prompted" },
    { type: "resume" },
    { type: "own-agents.ended" },
    { type: "stop", ending: { kind: "dismissed" } },
  ],
  invariants: {
    "a task is reported once: between two stored reports there is an order": ({ trace }) =>
      !trace("send", "report done").includes("report done,report"),
    "it rests only once the report is stored": ({ before, after, now }) =>
      implies(after.matches("resting") && !before.matches("resting"), now.includes("report done")),
    "a report that could not be stored is tried again as it was": ({ before, after, now }) =>
      implies(
        before.matches("unsaved") || now.includes("report failed"),
        after.context.ending === before.context.ending,
      ),
    "a child is reported as done only when it was seen to end": ({ before, event, after }) =>
      implies(after.context.ending?.kind === "done" && !before.context.ending, event.type === "seen.ended"),
    "a stop reaches a watched child at once": ({ before, event, now }) =>
      implies(event.type === "stop" && before.matches("supervising"), now.includes("stop")),
    "a stop never overtakes an order, and is not lost behind it": ({ before, after, now }) =>
      implies(
        before.matches("sending") && now.includes("stop"),
        now.some((name) => name.startsWith("send ")),
      ) && implies(before.context.ending !== undefined && before.matches("sending"), !after.matches("supervising")),
    "a child that is being stopped gets no order": ({ before, now }) =>
      implies(now.includes("send"), before.context.ending === undefined),
    "a stop holds until an order or a prompt": ({ before, event, after }) =>
      implies(
        event.type === "stop" || (before.context.halted && !/^(order|prompted)$/.test(event.type)),
        after.context.halted,
      ),
    "while a stop holds, no turn is left to run": ({ before, after }) =>
      implies(
        before.matches("resting") && after.matches("sending"),
        after.context.halted === (after.context.ending !== undefined),
      ),
    "a message that fails leaves the task that it was for": ({ before, after, now }) =>
      implies(now.includes("send failed") && !before.context.opens, !after.matches("reporting")),
    "a child that was cut short goes on only when asked": ({ before, event, now }) =>
      implies(now.includes("resume"), event.type === "resume" || before.context.resumeAsked),
    "a child is judged by a watch that began after its last order": ({ after, trace }) =>
      implies(after.matches("supervising"), trace("watch", "send done", "send failed").endsWith("watch")),
  },
  alwaysReachable: { "every task can end": (now) => now.matches("resting") },
} satisfies Model;
