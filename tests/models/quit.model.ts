import { quitMachine } from "../../machines/window/quit.ts";
import { implies, type Model, type Step } from "./model.ts";

const usual = { type: "surveyed", working: 2, service: false, stays: false, asks: true };
const isRunning = ({ had }: Step) => !had("survey", "question", "closeWindow", "stopHost");
const CHORD_TIMERS = ["after hold", "after hint", "after repeatGap"];
/** What the user asked for. Closing the window under the question replaces it. */
const intentOf = ({ eventBehind, latest }: Step) =>
  (latest("survey", "closeWindow") === "closeWindow" ? eventBehind("closeWindow")?.intent : undefined) ??
  eventBehind("survey")?.intent ??
  "quit";
const callsForStop = (step: Step, event?: Step["event"]) =>
  event?.answer === "stop" ||
  (event?.type === "surveyed" && !event.service && (intentOf(step) === "update" || !event.stays));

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
    "a request closes the window at once, unless it may stop the host": (step) => {
      const { event, on, has } = step;
      return implies(
        on("requested") && isRunning(step),
        has(["close", "relaunch"].includes(event.intent) ? "closeWindow" : "survey"),
      );
    },
    "an unguarded press, a second press, or letting go of a held chord begins to quit": (step) => {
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
      const { event, after, on, had, has } = step;
      return (
        after.hasTag("hint") === has(...CHORD_TIMERS) &&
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
    "the window closes after a yes, and stays after a cancel": (step) => {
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
    "a page that stays open cancels the quit": ({ after, on }) =>
      implies(on("closeWindow failed"), after.matches({ running: "idle" })),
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
