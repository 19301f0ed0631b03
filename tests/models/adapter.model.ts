import { adapterMachine } from "../../machines/host/adapter.ts";
import { implies, type Model, type Step } from "./model.ts";

const isUp = ({ previous }: Step) => /done/.test(previous("open done", "retire", "reportExited") ?? "");
const lastOfTurn = ({ previous }: Step) => previous("run", "reportTurnStarted", "interrupt", "reportTurnEnded");
const isWorking = (step: Step) => isUp(step) && /run|reportTurnStarted/.test(lastOfTurn(step) ?? "");
const isStopping = (step: Step) => isUp(step) && lastOfTurn(step) === "interrupt";
const isReady = (step: Step) => isUp(step) && !isWorking(step) && !isStopping(step);
const isDead = ({ previous }: Step) => previous("reportFailed", "reportExited") !== undefined;
const isDown = (step: Step) => !isUp(step) && !isDead(step) && !step.had("greet", "open", "retire");
const needsKill = ({ event, eventBehind }: Step) => event.needsKill || eventBehind("interrupt")?.needsKill;
const isOutdated = ({ event, all }: Step) =>
  event.setup.start !== all.findLast(({ name }) => name === "greet")?.args[0];
/** The `prepare` that the program was started or restarted for. */
const request = ({ eventBehind }: Step) => (eventBehind("greet")?.task ? eventBehind("retire") : eventBehind("greet"));
/** A turn has the id of the last prompt that was run in it, or else the one that it was started with. */
function turnOf({ all }: Step) {
  const last = all.findLast(
    ({ name, args }) => /^(run|reportTurnStarted)$/.test(name) || (name === "steer" && args[0].id !== "steered"),
  );
  return last?.args[0].id ?? last?.args[0];
}
const endsTurn = (step: Step) => step.on("turn-ended") && (step.event.turn ?? turnOf(step)) === turnOf(step);
const lastOfCard = (effects: Step["all"], id: string) =>
  effects.findLast(({ args: [given] }) => [given?.id ?? given].flat().includes(id))?.name;
const openCards = ({ all }: Step) => ["a", "b"].filter((id) => lastOfCard(all, id) === "show");

export default {
  machine: adapterMachine,
  tasks: ["greet", "open", "retire"],
  events: ({ context }) => [
    { type: "run", prompt: { id: "prompted" } },
    { type: "steer", prompt: { id: "steered" } },
    { type: "turn-started", turn: "own" },
    ...["first", "second"].map((start) => ({ type: "prepare", setup: { start, fingerprint: start } })),
    ...[false, true].flatMap((flag) => [
      { type: "stop", needsKill: flag },
      { type: "turn-ended", outcome: { kind: "completed" }, needsKill: flag },
    ]),
    { type: "turn-ended", turn: "prompted", outcome: { kind: "failed" } },
    ...["a", "b"].flatMap((id) => [
      { type: "answer", id, answer: true },
      ...(context.asked.includes(id) ? [] : [{ type: "question-asked", question: { id } }]),
    ]),
    { type: "exited", reason: "It died." },
  ],
  shows: (snapshot) => ({ isAsking: snapshot.matches({ up: { turn: { working: "asking" } } }) }),
  invariants: {
    "a conversation is opened only after the handshake": ({ now }) =>
      implies(now.includes("open"), now[0] === "greet done"),
    "a second program starts only when the first is gone": ({ trace }) =>
      !trace("greet", "retire").includes("greet,greet"),
    "each turn ends once, or with the program": ({ trace }) =>
      /^((run|reportTurnStarted),reportTurnEnded,?)*((run|reportTurnStarted),?)?(reportExited)?$/.test(
        trace("run", "reportTurnStarted", "reportTurnEnded", "reportExited"),
      ),
    "a prepare starts the program if none runs": (step) =>
      implies(step.on("prepare") && isDown(step), step.has("greet")),
    "the program starts with the set-up that was asked for": (step) =>
      implies(step.did("greet"), step.argsOf("greet")[0] === request(step)?.setup.start),
    "the conversation is opened after the handshake, and is then used": ({ on, did, has }) =>
      implies(on("greet done"), has("open")) && did("useConversation") === on("open done"),
    "a prepare is confirmed as soon as the conversation is open": (step) => {
      const { on, did } = step;
      return (
        did("reportPrepared") ===
        (on("open done") || (on("prepare") && (isWorking(step) || (isReady(step) && !isOutdated(step)))))
      );
    },
    "a start that fails or takes too long is reported": ({ on, did, has }) =>
      did("reportFailed") === on("greet failed", "open failed", "after handshakeDeadline") &&
      has("greet") === has("after handshakeDeadline"),
    "the exit of a running program is reported": (step) =>
      step.did("reportExited") === (step.on("exited") && isUp(step)),
    "nothing runs after a failure or an exit was reported": (step) => {
      const { now, has, latest } = step;
      return (
        implies(latest("reportFailed", "reportExited") !== undefined, !has("greet", "open", "retire")) &&
        implies(
          isDead(step),
          now.every((name) => name === "dismiss"),
        )
      );
    },
    "a prompt is delivered exactly when an open conversation has no turn": (step) =>
      step.did("run") === (step.on("run") && isReady(step)),
    "a turn that the program begins by itself is reported": (step) =>
      step.did("reportTurnStarted") === (step.on("turn-started") && isReady(step)),
    "a prompt during a turn steers it, unless the turn is being stopped": (step) =>
      step.did("steer") === (step.on("run", "steer") && isWorking(step)),
    "a stop interrupts a turn once": (step) => step.did("interrupt") === (step.on("stop") && isWorking(step)),
    "a program with another set-up is ended and started again": (step) => {
      const { on, has, eventBehind } = step;
      return (
        implies(on("prepare") && isOutdated(step) && isReady(step), has("retire")) &&
        implies(on("retire done", "retire failed") && eventBehind("retire")?.type === "prepare", has("greet"))
      );
    },
    "the end of a turn is reported at once, unless a stopped command may still run": (step) => {
      const { now, did } = step;
      return implies(
        endsTurn(step) && (isWorking(step) || isStopping(step)),
        isStopping(step) && needsKill(step) ? now.join() === "retire" : did("reportTurnEnded"),
      );
    },
    "the end of a turn names that turn": (step) =>
      implies(step.did("reportTurnEnded"), step.argsOf("reportTurnEnded")[0]?.turn === turnOf(step)),
    "the failure of an earlier prompt does not end the current turn": (step) =>
      implies(step.on("turn-ended") && !endsTurn(step), step.now.length === 0),
    "a turn whose program had to be ended is reported afterwards, with its own outcome": ({
      on,
      did,
      has,
      argsOf,
      eventBehind,
    }) =>
      implies(
        on("retire done", "retire failed") && eventBehind("retire")?.type === "turn-ended",
        did("reportTurnEnded") &&
          argsOf("reportTurnEnded")[0].outcome === eventBehind("retire")?.outcome &&
          !has("greet", "retire"),
      ),
    "a request is shown during a turn, and refused at any other time": (step) =>
      implies(step.on("question-asked"), step.now.join() === (isWorking(step) ? "show" : "dismiss")),
    "a request is replied to only while its card is open": ({ event, all, on, did }) =>
      implies(did("answer"), on("answer") && lastOfCard(all.slice(0, -1), event.id) === "show"),
    "an answer closes its card": (step) => implies(step.on("answer"), !openCards(step).includes(step.event.id)),
    "no card outlives the work that it is about": (step) =>
      implies(step.did("interrupt", "reportTurnEnded", "reportExited"), openCards(step).length === 0),
    "it is shown as asking exactly while a card is open": (step) => step.shown.isAsking === openCards(step).length > 0,
  },
  alwaysReachable: {
    "it can always take a prompt again, or has said that it is dead": (snapshot) =>
      snapshot.matches({ up: "ready" }) || snapshot.matches("dead"),
  },
} satisfies Model;
