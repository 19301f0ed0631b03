import { adapterMachine } from "../../machines/host/adapter.ts";
import { implies, type Model, type Step } from "./model.ts";

const inTurn = { up: "turn" };
const count = ({ all }: Step, name: string, id: string): number =>
  all.filter((effect) => effect.name === name && [effect.args[0]].flat().includes(id)).length;

export default {
  machine: adapterMachine,
  tasks: ["greet", "create", "resume", "retire"],
  events: ({ context }) => [
    ...["run", "steer", "began"].map((type) => ({ type })),
    ...[false, true].flatMap((flag) => [
      { type: "prepare", resumes: flag, outdated: false },
      { type: "prepare", resumes: flag, outdated: true },
      { type: "stop", sweeps: flag },
      { type: "ended", outcome: { kind: "completed" }, sweeps: flag },
    ]),
    ...["a", "b"].flatMap((id) => [
      { type: "answered", id },
      ...(context.asked.includes(id) ? [] : [{ type: "requested", id }]),
    ]),
    { type: "exited", reason: "It died." },
  ],
  invariants: {
    "a conversation is opened only after the handshake": ({ now }) =>
      implies(now.includes("create") || now.includes("resume"), now[0] === "greet done"),
    "a conversation that exists is resumed, and never replaced by a new one": ({ now, after }) =>
      implies(now.includes("create"), !after.context.resumes) && implies(now.includes("resume"), after.context.resumes),
    "a second program starts only when the first is gone": ({ trace }) =>
      !trace("greet", "retire").includes("greet,greet"),
    "a prompt is delivered only to an open conversation that has no turn": ({ now, before }) =>
      implies(now.includes("deliver"), before.matches({ up: "ready" })),
    "a program with another set-up gets no prompt": ({ before, event, after }) =>
      implies(
        before.matches({ up: "ready" }) && event.type === "prepare" && event.outdated,
        after.matches("restarting"),
      ),
    "each turn ends once, or with the program": ({ trace }) =>
      /^((deliver|reportBegan),reportEnded,?)*((deliver|reportBegan),?)?(reportDied)?$/.test(
        trace("deliver", "reportBegan", "reportEnded", "reportDied"),
      ),
    "a card that was shown is answered or dismissed, unless it is still open": (step) =>
      ["a", "b"].every(
        (id) =>
          count(step, "show", id) <=
          count(step, "reply", id) + count(step, "dismiss", id) + Number(step.after.context.asked.includes(id)),
      ),
    "no card outlives the work that it is about": ({ after }) =>
      after.context.asked.length > 0 === after.matches({ up: { turn: { working: "asking" } } }),
    "after a stop nothing is approved or steered": ({ before, now }) =>
      implies(before.matches({ up: { turn: "interrupting" } }), !now.some((name) => /^(reply|show|steer)$/.test(name))),
    "a request outside a turn is refused at once": ({ before, event, now }) =>
      implies(event.type === "requested" && !before.matches(inTurn), now.join() === "dismiss"),
    "a stopped command is gone before its turn is reported as ended": ({ before, event, now }) =>
      implies(
        event.type === "ended" &&
          before.matches({ up: { turn: "interrupting" } }) &&
          (before.context.sweeps || event.sweeps),
        now.join() === "retire",
      ),
  },
  alwaysReachable: {
    "it can always take a prompt again, or has said that it is dead": (snapshot) =>
      snapshot.matches({ up: "ready" }) || snapshot.matches("dead"),
  },
} satisfies Model;
