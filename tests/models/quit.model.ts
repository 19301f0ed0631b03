import { quitMachine } from "../../machines/window/quit.ts";
import { implies, type Model, type Step } from "./model.ts";

const usual = { type: "surveyed", working: 2, service: false, updateEndsService: false, stays: false, asks: true };
const isRunning = ({ had }: Step) => !had("survey", "question", "closeWindow", "stopHost");
const CHORD_TIMERS = ["after hold", "after hint", "after repeatGap"];
/** What the user asked for. Closing the window under the question replaces it. */
const intentOf = ({ eventBehind, latest }: Step) =>
  (latest("survey", "closeWindow") === "closeWindow" ? eventBehind("closeWindow")?.intent : undefined) ??
  eventBehind("survey")?.intent ??
  "quit";
const callsForStop = (step: Step, event?: Step["event"]) =>
  event?.answer === "stop" ||
  (event?.type === "surveyed" &&
    (intentOf(step) === "update" ? !event.service || event.updateEndsService : !event.service && !event.stays));

export default {
  machine: quitMachine,
  tasks: ["closeWindow", "stopHost"],
  resources: ["survey", "question"],
  events: () => [
    { type: "chord.pressed", guarded: true },
    { type: "chord.pressed", guarded: false },
    { type: "chord.repeated" },
    ...["quit", "close", "relaunch", "update"].map((intent) => ({ type: "requested", intent })),
    ...[
      {},
      { working: 0 },
      { service: true },
      { service: true, updateEndsService: true },
      { stays: true },
      { asks: false },
    ].map((other) => ({
      ...usual,
      ...other,
    })),
    ...["stop", "leave", "cancel"].map((answer) => ({ type: "answered", answer })),
  ],
  shows: (snapshot) => ({ hint: snapshot.hasTag("hint") }),
  invariants: {
    "a single guarded press of the chord does not quit": (step) =>
      implies(step.event.guarded && isRunning(step) && !step.had(...CHORD_TIMERS), step.now.length === 0),
    "a held chord quits only once it is released": ({ event, now }) =>
      implies(event.type === "chord.repeated", now.length === 0),
    "closing the window and relaunching never stop the host": (step) =>
      implies(step.did("stopHost"), ["quit", "update"].includes(intentOf(step))),
    "working threads are stopped only after the user confirms, or if confirmation is switched off": ({
      did,
      eventBehind,
    }) => {
      const cause = eventBehind("closeWindow");
      return implies(did("stopHost"), cause?.answer === "stop" || cause?.working === 0 || cause?.asks === false);
    },
    "a service, or a host that is set to keep running, is stopped only for an update that would end it": (step) => {
      const cause = step.eventBehind("closeWindow");
      return implies(
        step.did("stopHost"),
        intentOf(step) === "update" ? !cause?.service || cause.updateEndsService : !cause?.service && !cause?.stays,
      );
    },
    "the host is stopped for the reason that the user gave": (step) =>
      implies(step.did("stopHost"), step.argsOf("stopHost")[0] === intentOf(step)),
    "the host stops only once the page has closed, which unsaved work can prevent": ({ now }) =>
      implies(now.includes("stopHost"), now.includes("closeWindow done")),
    "the process ends once, after the window and the host": ({ on, did, trace }) =>
      implies(did("exit"), trace("exit") === "exit" && on("closeWindow done", "stopHost done", "stopHost failed")),
    "a request closes the window at once, unless it may stop the host": (step) => {
      const { event, on, has } = step;
      return implies(
        on("requested") && isRunning(step),
        has(["close", "relaunch"].includes(event.intent) ? "closeWindow" : "survey"),
      );
    },
    "an unguarded press, a second press, or releasing a held chord starts the quit": (step) => {
      const { event, on, had, has } = step;
      return implies(
        on("after repeatGap") ||
          (on("chord.pressed") &&
            isRunning(step) &&
            !had("after repeatGap") &&
            (!event.guarded || had(...CHORD_TIMERS))),
        has("survey"),
      );
    },
    "a single press shows the hint for a while, and is then forgotten": (step) => {
      const { event, shown, on, had, has } = step;
      return (
        shown.hint === has(...CHORD_TIMERS) &&
        implies(on("chord.pressed") && event.guarded && isRunning(step) && !had(...CHORD_TIMERS), has("after hold")) &&
        implies(on("after hold"), has("after hint")) &&
        implies(on("after hint"), !has("survey", ...CHORD_TIMERS))
      );
    },
    "each repeat of a chord that has been held long enough renews the wait for its release": ({
      timerMs,
      on,
      had,
      has,
    }) =>
      implies(
        on("chord.repeated") && had("after hint", "after repeatGap"),
        has("after repeatGap") && timerMs !== undefined,
      ),
    "the user is asked if threads would be stopped, or if the host does not answer in time": (step) => {
      const { event, on, had, has } = step;
      return (
        implies(
          on("surveyed") && had("survey"),
          has(callsForStop(step, event) && event.asks && event.working > 0 ? "question" : "closeWindow"),
        ) &&
        has("survey") === has("after surveyDeadline") &&
        implies(on("after surveyDeadline"), has("question"))
      );
    },
    "the question names the number of working threads, if it is known": ({ did, argsOf, eventBehind }) =>
      implies(
        did("question"),
        argsOf("question")[1]?.title.startsWith("2 threads") === (eventBehind("survey released")?.type === "surveyed"),
      ),
    "the window closes when the user confirms, and stays open after a cancel": (step) => {
      const { event, on, had, has } = step;
      return implies(
        on("answered") && had("question"),
        !has("question", "survey") &&
          has("closeWindow") === (event.answer === "stop" || (event.answer === "leave" && intentOf(step) === "quit")),
      );
    },
    "a request during the question asks again, unless the window was closed": ({ event, on, did, had }) =>
      implies(on("requested") && had("question"), did(event.intent === "close" ? "closeWindow" : "question")),
    "the host is stopped exactly if the user or the survey decided that": (step) => {
      const { on, did, eventBehind } = step;
      return implies(on("closeWindow done"), did(callsForStop(step, eventBehind("closeWindow")) ? "stopHost" : "exit"));
    },
    "a page that stays open cancels the quit": ({ ended, on, has }) =>
      implies(
        on("closeWindow failed"),
        !ended && !has("survey", "question", "closeWindow", "stopHost", ...CHORD_TIMERS),
      ),
    "the process exits even if the host could not be stopped, and knows why it exits": (step) => {
      const { on, did, argsOf } = step;
      return (
        implies(on("stopHost done", "stopHost failed"), did("exit")) &&
        implies(did("exit"), argsOf("exit")[0] === intentOf(step))
      );
    },
  },
  alwaysReachable: { "it can always quit": (snapshot) => snapshot.matches("gone") },
} satisfies Model;
