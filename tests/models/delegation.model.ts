import { delegationMachine } from "../../kits/agents/machine.ts";
import { implies, type Model, type Step } from "./model.ts";

const SEEN = [
  { type: "seen.working" },
  { type: "seen.delegating" },
  { type: "seen.cut-short" },
  { type: "seen.ended", ending: { kind: "done" } },
  { type: "progressed", progress: { snapshot: "seen" } },
];
const isResting = ({ had }: Step) => !had("send", "watch", "stop", "report", "after retry");
const lastSeen = ({ previous }: Step) =>
  previous("watch", "on seen.working", "on seen.delegating", "on seen.cut-short");
/** The send opens a task, rather than adding to one that is watched. */
const opensTask = ({ previous }: Step) => previous("watch", "report done") !== "watch";
/** A stop holds until a prompt, or until an order opens a task. */
function wasHaltedAtSend({ trace }: Step) {
  const history = trace("on stop", "on prompted", "on order", "on follow", "task.opened to parent");
  const before = history.slice(0, history.lastIndexOf("on follow,task.opened"));
  return (
    before.lastIndexOf("on stop") >
    Math.max(before.lastIndexOf("on prompted"), before.lastIndexOf("on order,task.opened"))
  );
}
const mustStop = (step: Step) =>
  step.count("on stop", "send") > 0 || (step.eventBehind("send")?.type === "follow" && wasHaltedAtSend(step));
const reports = ({ all }: Step) => all.filter(({ name }) => name === "report").map(({ args }) => args[0]);
const reportedAs = (step: Step) => step.did("report") && reports(step).at(-1).ending.kind;
const SHOWN_AS: Record<string, string> = {
  "seen.working": "working",
  "seen.delegating": "delegating",
  "seen.cut-short": "suspended",
};

export default {
  machine: delegationMachine,
  inputs: [
    { agent: "a", open: false },
    { agent: "a", open: true },
    { agent: "a", open: true, ending: { kind: "failed" } },
  ],
  tasks: ["send", "stop", "report"],
  outputs: { report: [{}, { report: { id: "r" } }, { removed: true }] },
  resources: ["watch"],
  walks: 400,
  sentBy: Object.fromEntries(SEEN.map(({ type }) => [type, "watch"])),
  events: (now) => [
    ...(now.matches("supervising") ? SEEN : []),
    { type: "order", order: { text: "Work" } },
    { type: "cost.rose" },
    { type: "follow" },
    { type: "prompted" },
    { type: "resume" },
    { type: "own-agents.ended" },
    { type: "stop", ending: { kind: "dismissed" } },
  ],
  shows: (snapshot) => Object.values(SHOWN_AS).find((supervising) => snapshot.matches({ supervising })),
  invariants: {
    "a task is reported once: between two stored reports there is an order": ({ trace }) =>
      !trace("send", "report done").includes("report done,report"),
    "its parent is told when a task opens, and when its report is stored": (step) => {
      const { input, on, did } = step;
      return (
        did("task.opened to parent") === (on("init") ? input.open : did("send") && isResting(step)) &&
        did("task.closed to parent") === (on("report done") || (on("init") && !input.open))
      );
    },
    "a stored report reaches the parent before the task closes": ({ event, now, on, did, argsOf }) =>
      did("report.added to parent") === (on("report done") && "report" in event.output) &&
      implies(
        did("report.added to parent"),
        argsOf("report.added to parent")[0]?.report === event.output?.report && now.at(-1) === "task.closed to parent",
      ),
    "an agent whose record is gone is removed from its parent": ({ event, on, did }) =>
      did("agent.removed to parent") === (on("report done") && "removed" in event.output),
    "an order is sent as it was given, and answered with the result of the send": ({ event, on, did, argsOf }) =>
      implies(on("order") && did("send"), argsOf("send")[0] === event.order) &&
      did("replied emitted") === on("send done", "send failed") &&
      implies(did("replied emitted"), argsOf("replied emitted")[0]?.error === event.error),
    "a rise in cost is announced": ({ on, did }) => did("cost.rose emitted") === on("cost.rose"),
    "a report is given what was seen of the child during this task": (step) =>
      implies(
        step.did("report"),
        (reports(step).at(-1)?.snapshot === "seen") === step.count("on progressed", "report done") > 0,
      ),
    "a report that could not be stored is tried again as it was": (step) =>
      implies(step.on("after retry"), reports(step).at(-1)?.ending === reports(step).at(-2)?.ending),
    "a child is reported as done only when it was seen to end": (step) =>
      implies(reportedAs(step) === "done", step.on("seen.ended", "after retry")),
    "a stop reaches a watched child at once": ({ on, had, did }) => implies(on("stop") && had("watch"), did("stop")),
    "a stop never overtakes an order": ({ on, had, did }) =>
      implies(had("send") && did("stop"), on("send done", "send failed")),
    "a child that was cut short goes on only when asked": ({ did, count }) =>
      implies(did("resume"), count("on resume", "watch") > 0),
    "a child is judged by a watch that began after its last order": ({ has, latest }) =>
      implies(has("watch"), latest("watch", "send") === "watch"),
    "a stored task is watched again after a restart, or stopped if its delegation failed": ({ input, on, has }) =>
      implies(on("init"), input.open ? has(input.ending ? "stop" : "watch") : !has("send", "watch", "stop", "report")),
    "an order is sent to a resting or watched child, and a resting child's own turn is followed": (step) => {
      const { on, did, had } = step;
      return did("send") === ((on("order") && had("watch")) || (on("order", "follow") && isResting(step)));
    },
    "after a send the child is watched, or stopped if a stop came during the send or still holds for its own turn": (
      step,
    ) =>
      implies(
        step.on("send done") || (step.on("send failed") && !opensTask(step)),
        step.has(mustStop(step) ? "stop" : "watch"),
      ),
    "a task that never reached the child is reported as void": (step) =>
      implies(step.on("send failed") && opensTask(step), reportedAs(step) === "void"),
    "an ended or stopped task is reported as such": (step) =>
      implies(step.on("seen.ended"), reportedAs(step) === "done") &&
      implies(
        step.on("stop done", "stop failed"),
        reportedAs(step) === (step.eventBehind("stop")?.type === "init" ? "failed" : "dismissed"),
      ),
    "a report is tried until it is stored, and then the child rests": ({ on, has }) =>
      implies(on("report failed"), has("after retry")) &&
      implies(on("after retry"), has("report")) &&
      implies(on("report done"), !has("send", "watch", "stop", "report", "after retry")),
    "what the watch sees is shown, and the watch goes on": ({ event, shown, did }) =>
      implies(event.type in SHOWN_AS, shown === SHOWN_AS[event.type] && !did("watch")),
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
  },
  alwaysReachable: { "every task can end": (now) => now.matches("resting") },
} satisfies Model;
