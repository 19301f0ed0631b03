import { MAX_FAILURES, requestWatchMachine } from "../../kits/requests/watch-machine.ts";
import { implies, type Model, type Step } from "./model.ts";

const note = { label: "#1 waits" };
const merged = { state: "passed", label: "Merged #1" };
const stopped = { state: "failed", label: "Watch stopped" };
const [due, changed, over] = [{ kind: "due" }, { kind: "changed" }, { kind: "over", status: merged }];
const problem = { kind: "problem", wake: { cause: "#1 has a conflict" } };
const waiting = (isNews: boolean) => ({ kind: "waiting", note, isNews });
const [ready, behind] = ["ready", "behind"].map((kind) => ({ kind, head: `${kind} commit`, note, isNews: true }));

const OUTPUTS = {
  awaitWork: ["succeeded", "failed", "cut-off"],
  resume: [due, over],
  publish: [changed, problem, over],
  look: [due, waiting(true), waiting(false), ready, behind, problem, over],
  prepareWake: [due, over],
  mergeBase: [due, waiting(false)],
  merge: [over, behind, waiting(false)],
};
const STEPS = Object.keys(OUTPUTS);
const [DONE, FAILED] = ["done", "failed"].map((end) => STEPS.map((name) => `${name} ${end}`)) as [string[], string[]];
const TIMERS = ["after poll", "after retry"];

const found = ({ on, event }: Step) => (on(...DONE) ? (event.output.kind ?? event.output) : undefined);
const isOver = ({ trace }: Step) => trace("finish") !== "";
const wasOver = ({ previous }: Step) => previous("finish") !== undefined;
const mayMerge = ({ input, argsOf }: Step) => argsOf("on options-changed")[0]?.merge ?? input.merge;
const wasDue = ({ input, previous }: Step) =>
  (previous("awaitWork", "look") ?? (input.due && "awaitWork")) === "awaitWork";
const hasRequest = ({ input, trace }: Step) => input.hasRequest || trace("look") !== "";
const failures = ({ fold }: Step) =>
  fold(0, {
    ...Object.fromEntries(FAILED.map((name) => [name, (count: number) => count + 1])),
    report: (count, { label }) => (label === note.label ? 0 : count),
  });

export default {
  machine: requestWatchMachine,
  inputs: [
    { merge: true, hasRequest: false, due: true },
    { merge: false, hasRequest: false, due: true },
    { merge: false, hasRequest: true, due: false },
    { merge: true, hasRequest: true, due: true, ending: { status: stopped } },
  ],
  tasks: [...STEPS, "finish"],
  resources: ["deadline"],
  sentBy: { expired: "deadline" },
  outputs: OUTPUTS,
  events: () => [
    { type: "turn-began" },
    { type: "nudged" },
    { type: "expired" },
    { type: "stop", status: stopped },
    ...[true, false].map((merge) => ({ type: "options-changed", merge })),
  ],
  shows: ({ context }) => context,
  abstract: ({ merge, hasRequest, due, failures }: any, step) => [
    [merge, hasRequest, due, Math.min(failures, MAX_FAILURES)],
    mayMerge(step),
  ],
  invariants: {
    "it merges only if the user asked for that, and only the commit that it has just seen ready": (step) =>
      step.did("merge") === (found(step) === "ready" && mayMerge(step)) &&
      implies(step.did("merge"), step.argsOf("merge")[0] === "ready commit"),
    "no merge is under way once the user has taken the permission back": (step) =>
      implies(!mayMerge(step), !step.has("merge", "mergeBase")),
    "the base is merged in only when that alone keeps a wanted merge back": (step) =>
      step.did("mergeBase") === (found(step) === "behind" && mayMerge(step)),
    "work is pushed exactly when the thread has succeeded": (step) =>
      step.did("publish") === (found(step) === "succeeded"),
    "a turn is resumed exactly when a crash has cut it off": (step) =>
      step.did("resume") === (found(step) === "cut-off"),
    "each problem that is found is stored as one prompt": (step) =>
      step.did("prepareWake") === (found(step) === "problem") &&
      implies(step.did("prepareWake"), step.argsOf("prepareWake")[0] === problem.wake),
    "a new turn or new work is waited for, and shown as running": (step) =>
      step.did("awaitWork") === step.did("reportWork") &&
      implies((step.on("turn-began") && !wasOver(step)) || found(step) === "due", step.has("awaitWork")),
    "while work is not pushed, nothing is merged or polled": (step) =>
      implies(step.did("look") && wasDue(step), found(step) === "changed"),
    "pushed work is looked at": (step) => implies(found(step) === "changed", step.did("look")),
    "a start, a retry and new options take up the work that is due, or else look at the request": (step) =>
      implies(
        step.on("init", "after retry", "options-changed") && !isOver(step),
        step.did(wasDue(step) ? "awaitWork" : "look"),
      ),
    "failed work pauses the watch, and keeps nobody waiting": (step) =>
      implies(
        found(step) === "failed",
        step.did("report") && step.argsOf("report")[0].state === "watching" && !step.has(...STEPS, ...TIMERS),
      ),
    "a request that waits is polled, and shown as running only if it is to be merged": (step) => {
      const waits = found(step) === "waiting" || (["ready", "behind"].includes(found(step)) && !mayMerge(step));
      const status = step.argsOf("report")[0];
      return implies(
        waits,
        step.has("after poll") &&
          step.did("report") &&
          status.label === note.label &&
          status.state === (mayMerge(step) ? "running" : "watching"),
      );
    },
    "polling slows down until there is news": (step) =>
      implies(
        found(step) === "waiting",
        step.shown.quiet === (step.event.output?.isNews ? 0 : step.wasShown?.quiet + 1),
      ),
    "a waiting watch looks again after its pause, or when it is nudged": ({ on, had, did }) =>
      implies(on("after poll", "nudged") && had("after poll"), did("look")),
    "a failed step is reported and tried again, and reaches the inbox if it keeps failing": (step) =>
      implies(
        step.on(...FAILED) && (hasRequest(step) || failures(step) < MAX_FAILURES),
        step.has("after retry") &&
          step.did("report") &&
          (step.argsOf("report")[0].reason === "failed") === failures(step) >= MAX_FAILURES,
      ),
    "work that cannot be pushed never looks like a success": (step) =>
      implies(step.on("publish failed") && step.did("report"), step.argsOf("report")[0]?.state !== "watching"),
    "it gives up if no request can be created": (step) =>
      implies(
        step.on(...FAILED) && !hasRequest(step) && failures(step) >= MAX_FAILURES,
        step.did("finish") && step.argsOf("finish")[0]?.reason === "failed",
      ),
    "it ends with the status of what has ended it": (step) => {
      const { on, did, argsOf, input } = step;
      const isStopped = (on("stop") && !wasOver(step)) || (on("init") && input.ending !== undefined);
      return (
        implies(isStopped, did("finish") && argsOf("finish")[0] === stopped) &&
        implies(found(step) === "over", did("finish") && argsOf("finish")[0] === merged) &&
        implies(on("expired") && !wasOver(step), did("finish") && argsOf("finish")[0]?.state === "failed")
      );
    },
    "it does not end as it starts, unless it was ending before": ({ on, did, input }) =>
      implies(on("init"), did("finish") === (input.ending !== undefined)),
    "it has a time limit until it ends, and then does nothing more": (step) =>
      step.has("deadline") !== isOver(step) &&
      step.count("finish") <= 1 &&
      implies(isOver(step), !step.has(...STEPS, ...TIMERS)),
    "it is over once its end is stored, or cannot be": ({ on, ended }) => ended === on("finish done", "finish failed"),
  },
  alwaysReachable: { "it can always end": (now) => now.matches("ended") },
} satisfies Model;
