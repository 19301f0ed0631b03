import { threadMachine } from "../../machines/host/thread.ts";
import { implies, type Model } from "./model.ts";

const quiet = { waiting: false, resumeAtReset: false };
const resting = [
  quiet,
  { ...quiet, outcome: { kind: "failed" } },
  { ...quiet, outcome: { kind: "interrupted" } },
  { ...quiet, outcome: { kind: "limited" } },
  { ...quiet, outcome: { kind: "limited" }, resumeAtReset: true },
];

export default {
  machine: threadMachine,
  inputs: [{ facts: quiet }, { facts: quiet, cutShort: "The host stopped." }],
  tasks: ["openRuntime", "markPrompt", "markUnprompted", "mendJournal", "settle"],
  resources: ["runSlot", "resetAlarm"],
  sentBy: { "slot.granted": "runSlot", "reset.reached": "resetAlarm" },
  events: (snapshot) => [
    ...[...(snapshot.matches("resting") ? resting : [quiet]), { ...quiet, waiting: true }].map((facts) => ({
      type: "facts.changed",
      facts,
    })),
    { type: "stop" },
    { type: "slot.granted" },
    { type: "reset.reached" },
    { type: "runtime.started" },
    { type: "runtime.ended", outcome: { kind: "completed" } },
    { type: "runtime.gone", reason: "It died." },
  ],
  invariants: {
    "a prompt is delivered only right after its own marker is stored, and so at most once": ({ now }) =>
      implies(
        now.includes("deliverPrompt"),
        now[0] === "markPrompt done" && now.indexOf("deliverPrompt") === now.lastIndexOf("deliverPrompt"),
      ),
    "no prompt is delivered until the turn before it is settled": ({ trace }) =>
      !trace("deliverPrompt", "settle done").includes("deliverPrompt,deliverPrompt"),
    "a runtime is opened only with a slot and a waiting prompt": ({ now, event, after }) =>
      implies(now.includes("openRuntime"), event.type === "slot.granted" && after.context.facts.waiting),
    "steering goes only into a turn that is running": ({ now, after }) =>
      implies(now.includes("deliverSteering"), after.matches({ turn: { live: "running" } })),
    "a stop reaches the runtime, once": ({ before, event, now }) =>
      implies(
        event.type === "stop",
        now.includes("stopRuntime") === (before.matches("turn") && !before.matches({ turn: { live: "stopping" } })),
      ),
    "a stopped turn is settled as stopped, however its runtime ends": ({ before, after }) =>
      implies(
        before.matches({ turn: { live: "stopping" } }) && !after.matches("turn"),
        after.context.ending?.kind === "stopped",
      ),
    "the journal is mended when the runtime dies in a turn": ({ before, event, now }) =>
      implies(before.matches({ turn: "live" }) && event.type === "runtime.gone", now.includes("mendJournal")),
    "a thread does not rest until the end of its turn is stored": ({ after, trace }) =>
      implies(
        after.matches("resting"),
        /^$|settle done$/.test(trace("markPrompt", "markUnprompted", "mendJournal", "settle", "settle done")),
      ),
    "a thread does not rest while a prompt waits or its runtime works": ({ after }) =>
      implies(after.matches("resting"), !after.context.facts.waiting && !after.context.unprompted),
    "it resumes by itself only at a reset that the user asked for": ({ now, before, event }) =>
      now.includes("resume") ===
      (event.type === "reset.reached" && before.matches("resting") && before.context.facts.resumeAtReset),
  },
  alwaysReachable: { "idle can always be reached": (snapshot) => snapshot.matches({ resting: "idle" }) },
} satisfies Model;
