import { quitMachine } from "../../machines/window/quit.ts";
import { implies, type Model } from "./model.ts";

const usual = { type: "surveyed", working: 2, service: false, stays: false, asks: true };

export default {
  machine: quitMachine,
  tasks: ["closeWindow", "stopHost"],
  resources: ["survey", "question"],
  events: () => [
    { type: "chord.pressed", guarded: true },
    { type: "chord.pressed", guarded: false },
    { type: "chord.repeated" },
    ...["quit", "close", "relaunch", "update"].map((intent) => ({ type: "requested", intent })),
    ...[{}, { working: 0 }, { service: true }, { stays: true }, { asks: false }].map((other) => ({
      ...usual,
      ...other,
    })),
    ...["stop", "leave", "cancel"].map((answer) => ({ type: "answered", answer })),
  ],
  invariants: {
    "one guarded press quits nothing": ({ before, event, after }) =>
      implies(before.matches({ running: "idle" }) && event.guarded, after.hasTag("hint")),
    "a held chord quits only once it is let go": ({ event, now }) =>
      implies(event.type === "chord.repeated", now.length === 0),
    "closing the window and relaunching never stop the host": ({ now, after }) =>
      implies(now.includes("stopHost"), ["quit", "update"].includes(after.context.intent)),
    "working threads are stopped only after a yes, or with the question switched off": ({ before, event, after }) =>
      implies(
        !before.context.stopsHost && after.context.stopsHost,
        event.answer === "stop" || event.working === 0 || event.asks === false,
      ),
    "a service is left alone, and so is a host set to stay unless its files are replaced": ({ before, event, after }) =>
      implies(
        before.matches("surveying") && (event.service || (event.stays && before.context.intent === "quit")),
        after.matches("closing") && !after.context.stopsHost,
      ),
    "the host stops only once the page has let go of its unsaved work": ({ now }) =>
      implies(now.includes("stopHost"), now.includes("closeWindow done")),
    "the process ends once, after the window and the host": ({ now, after, trace }) =>
      implies(
        now.includes("exit"),
        trace("exit") === "exit" && now[0]!.startsWith(after.context.stopsHost ? "stopHost" : "closeWindow done"),
      ),
  },
  alwaysReachable: { "it can always quit": (snapshot) => snapshot.matches("gone") },
} satisfies Model;
