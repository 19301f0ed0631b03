import { delegationMachine } from "../../kits/agents/machine.ts";
import { implies, type Model, type Step } from "./model.ts";

const SEEN = [
  { type: "seen.working" },
  { type: "seen.delegating" },
  { type: "seen.cut-short" },
  { type: "seen.ended", ending: { kind: "done" } },
];
const isResting = ({ had }: Step) => !had("send", "watch", "stop", "report", "after retry");
const lastSeen = ({ previous }: Step) =>
  previous("watch", "on seen.working", "on seen.delegating", "on seen.cut-short");
/** The send opens a task, rather than adding to one that is watched. */
const opensTask = ({ previous }: Step) => previous("watch", "report done") !== "watch";
/** A stop came during the send, or still held when the child began a turn by itself. */
const mustStop = ({ count, eventBehind, before }: Step) =>
  count("on stop", "send") > 0 || (eventBehind("send")?.type === "follow" && before.context.ending !== undefined);
const SHOWN_AS: Record<string, string> = {
  "seen.working": "working",
  "seen.delegating": "delegating",
  "seen.cut-short": "suspended",
};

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
    "a stored task is watched again after a restart": ({ input, on, has }) =>
      implies(on("init"), has("watch") === input.open && !has("send", "stop", "report")),
    "an order is sent to a resting or watched child, and a resting child's own turn is followed": (step) => {
      const { on, did, had } = step;
      return did("send") === ((on("order") && had("watch")) || (on("order", "follow") && isResting(step)));
    },
    "after a send the child is watched, or stopped if a stop is pending": (step) =>
      implies(
        step.on("send done") || (step.on("send failed") && !opensTask(step)),
        step.has(mustStop(step) ? "stop" : "watch"),
      ),
    "a task that never reached the child is reported as void": (step) => {
      const { on, has, argsOf } = step;
      return implies(on("send failed") && opensTask(step), has("report") && argsOf("report")[0].kind === "void");
    },
    "an ended or stopped task is reported as such": ({ on, has, argsOf }) =>
      implies(on("seen.ended"), has("report") && argsOf("report")[0].kind === "done") &&
      implies(on("stop done", "stop failed"), has("report") && argsOf("report")[0].kind === "dismissed"),
    "a report is tried until it is stored, and then the child rests": ({ on, has }) =>
      implies(on("report failed"), has("after retry")) &&
      implies(on("after retry"), has("report")) &&
      implies(on("report done"), !has("send", "watch", "stop", "report", "after retry")),
    "what the watch sees is shown, and the watch goes on": ({ event, after, did }) =>
      implies(event.type in SHOWN_AS, after.matches({ supervising: SHOWN_AS[event.type] ?? "" }) && !did("watch")),
    "a child whose own agents have ended is looked at again": (step) => {
      const { on, did, had } = step;
      return implies(
        on("own-agents.ended") && had("watch"),
        did("watch") === (lastSeen(step) === "on seen.delegating"),
      );
    },
    "a request to go on reaches a child that was cut short, even if the watch reports that later": (step) => {
      const { on, did, had, count } = step;
      return (
        implies(on("resume") && had("watch"), did("resume") === (lastSeen(step) === "on seen.cut-short")) &&
        implies(on("seen.cut-short"), did("resume") === (lastSeen(step) === "watch" && count("on resume", "watch") > 0))
      );
    },
    "a child's own turn is stopped after a stop, but not once it was prompted": ({ after, on, did, previous }) =>
      implies(
        on("follow") && did("send") && previous("on stop", "on prompted", "on order") !== "on order",
        (after.context.ending !== undefined) === (previous("on stop", "on prompted") === "on stop"),
      ),
  },
  alwaysReachable: { "every task can end": (now) => now.matches("resting") },
} satisfies Model;
