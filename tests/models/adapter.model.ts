import { adapterMachine } from "../../machines/host/adapter.ts";
import { implies, type Model, type Step } from "./model.ts";

const isUp = ({ previous }: Step) => /done/.test(previous("create done", "resume done", "retire", "reportDied") ?? "");
const lastOfTurn = ({ previous }: Step) => previous("deliver", "reportBegan", "interrupt", "reportEnded");
const isWorking = (step: Step) => isUp(step) && /deliver|reportBegan/.test(lastOfTurn(step) ?? "");
const isStopping = (step: Step) => isUp(step) && lastOfTurn(step) === "interrupt";
const isReady = (step: Step) => isUp(step) && !isWorking(step) && !isStopping(step);
const isDead = ({ previous }: Step) => previous("reportFailed", "reportDied") !== undefined;
const isDown = (step: Step) => !isUp(step) && !isDead(step) && !step.had("greet", "create", "resume", "retire");
const mustSweep = ({ event, eventBehind }: Step) => event.sweeps || eventBehind("interrupt")?.sweeps;
/** The `prepare` that the program was started or restarted for. */
const request = ({ eventBehind }: Step) => (eventBehind("greet")?.task ? eventBehind("retire") : eventBehind("greet"));
const openCards = ({ all }: Step) =>
  ["a", "b"].filter((id) => all.findLast(({ args }) => [args[0]].flat().includes(id))?.name === "show");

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
    "a second program starts only when the first is gone": ({ trace }) =>
      !trace("greet", "retire").includes("greet,greet"),
    "each turn ends once, or with the program": ({ trace }) =>
      /^((deliver|reportBegan),reportEnded,?)*((deliver|reportBegan),?)?(reportDied)?$/.test(
        trace("deliver", "reportBegan", "reportEnded", "reportDied"),
      ),
    "a prepare starts the program if none runs": (step) =>
      implies(step.on("prepare") && isDown(step), step.has("greet")),
    "a conversation that exists is resumed, and otherwise a new one is created": (step) =>
      implies(step.on("greet done"), step.has(request(step)?.resumes ? "resume" : "create")),
    "a prepare is confirmed as soon as the conversation is open": (step) => {
      const { event, on, did } = step;
      return (
        did("reportPrepared") ===
        (on("create done", "resume done") || (on("prepare") && (isWorking(step) || (isReady(step) && !event.outdated))))
      );
    },
    "a start that fails or takes too long is reported": ({ on, did, has }) =>
      did("reportFailed") === on("greet failed", "create failed", "resume failed", "after handshakeDeadline") &&
      has("greet") === has("after handshakeDeadline"),
    "the exit of a running program is reported": (step) => step.did("reportDied") === (step.on("exited") && isUp(step)),
    "nothing runs after a failure or an exit was reported": (step) => {
      const { now, has, latest } = step;
      return (
        implies(latest("reportFailed", "reportDied") !== undefined, !has("greet", "create", "resume", "retire")) &&
        implies(
          isDead(step),
          now.every((name) => name === "dismiss"),
        )
      );
    },
    "a prompt is delivered exactly when an open conversation has no turn": (step) =>
      step.did("deliver") === (step.on("run") && isReady(step)),
    "a turn that the program begins by itself is reported": (step) =>
      step.did("reportBegan") === (step.on("began") && isReady(step)),
    "a prompt during a turn steers it, unless the turn is being stopped": (step) =>
      step.did("steer") === (step.on("run", "steer") && isWorking(step)),
    "a stop interrupts a turn once": (step) => step.did("interrupt") === (step.on("stop") && isWorking(step)),
    "a program with another set-up is ended and started again": (step) => {
      const { event, on, has, eventBehind } = step;
      return (
        implies(on("prepare") && event.outdated && isReady(step), has("retire")) &&
        implies(on("retire done", "retire failed") && eventBehind("retire")?.type === "prepare", has("greet"))
      );
    },
    "the end of a turn is reported at once, unless a stopped command may still run": (step) => {
      const { now, on, did } = step;
      return implies(
        on("ended") && (isWorking(step) || isStopping(step)),
        isStopping(step) && mustSweep(step) ? now.join() === "retire" : did("reportEnded"),
      );
    },
    "a turn whose program had to be ended is reported afterwards, with its own outcome": ({
      on,
      did,
      has,
      argsOf,
      eventBehind,
    }) =>
      implies(
        on("retire done", "retire failed") && eventBehind("retire")?.type === "ended",
        did("reportEnded") && argsOf("reportEnded")[0].kind === "completed" && !has("greet", "retire"),
      ),
    "a request is shown during a turn, and refused at any other time": (step) =>
      implies(step.on("requested"), step.now.join() === (isWorking(step) ? "show" : "dismiss")),
    "a request is replied to only while its card is open": ({ event, all, on, did }) =>
      implies(
        did("reply"),
        on("answered") &&
          all.findLast(({ args }, index) => index < all.length - 1 && [args[0]].flat().includes(event.id))?.name ===
            "show",
      ),
    "an answer closes its card": (step) => implies(step.on("answered"), !openCards(step).includes(step.event.id)),
    "no card outlives the work that it is about": (step) =>
      implies(step.did("interrupt", "reportEnded", "reportDied"), openCards(step).length === 0),
    "it is shown as asking exactly while a card is open": (step) =>
      step.after.matches({ up: { turn: { working: "asking" } } }) === openCards(step).length > 0,
  },
  alwaysReachable: {
    "it can always take a prompt again, or has said that it is dead": (snapshot) =>
      snapshot.matches({ up: "ready" }) || snapshot.matches("dead"),
  },
} satisfies Model;
