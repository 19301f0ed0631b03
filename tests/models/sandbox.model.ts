import { sandboxMachine } from "../../kits/sandbox/machine.ts";
import { implies, type Model, type Step } from "./model.ts";

/** What the present supervisor has said, before this step. */
const wasRunning = ({ had, previous }: Step) =>
  had("supervisor") && previous("supervisor", "on started") === "on started";
const wasBusy = (step: Step) => wasRunning(step) && step.previous("supervisor", "on busy", "on idle") === "on busy";
const isInTurn = ({ latest }: Step) => latest("on turn-started", "on turn-ended") === "on turn-started";
/** Between turns nothing needs a new one, and the folder may be a worktree that is being removed. */
const isAbandoned = (step: Step) => step.on("path-replaced") && wasRunning(step) && !isInTurn(step);
const isOutdated = ({ on, event }: Step) => on("path-replaced") || (on("open") && event.outdated === true);

export default {
  machine: sandboxMachine,
  resources: ["supervisor"],
  events: (now) => [
    { type: "open", outdated: false },
    { type: "open", outdated: true },
    { type: "turn-started" },
    { type: "turn-ended" },
    { type: "close" },
    ...(now.matches({ live: "starting" }) ? [{ type: "started" }] : []),
    ...(now.matches({ live: "running" }) ? [{ type: "busy" }, { type: "idle" }] : []),
    ...(now.matches("live")
      ? ["failed", "path-replaced"].map((type) => ({ type, reason: `the reason for ${type}` }))
      : []),
  ],
  invariants: {
    "whoever needs a sandbox gets one": ({ on, has }) => implies(on("open"), has("supervisor")),
    "a caller is let in only once the sandbox runs with the limits that it needs, and then at once": (step) =>
      step.did("admit") === (step.on("started") || (step.on("open") && wasRunning(step) && !isOutdated(step))),
    "a sandbox that does not start refuses those who wait, and never lets them run without it": (step) =>
      step.did("refuse") === (step.on("failed", "close") && step.had("supervisor") && !wasRunning(step)),
    "a refusal or a report gives the supervisor's reason": ({ on, now, argsOf, event }) =>
      implies(
        on("failed", "path-replaced"),
        now.filter((name) => /^(refuse|report)/.test(name)).every((name) => argsOf(name)[0] === event.reason),
      ),
    "a sandbox whose limits no longer hold is replaced, and no other is": (step) =>
      implies(step.had("supervisor"), step.did("supervisor") === (isOutdated(step) && !isAbandoned(step))),
    "no process is ended by a restart or a failure without a report": (step) =>
      step.did("reportRestart") === (wasBusy(step) && isOutdated(step)) &&
      step.did("reportFailure") === (wasRunning(step) && step.on("failed")),
    "it ends when it fails, is closed, or has been unused for a while outside a turn": (step) =>
      implies(
        step.had("supervisor"),
        !step.has("supervisor") ===
          (step.on("failed", "close") || isAbandoned(step) || (step.on("after linger") && !isInTurn(step))),
      ),
    "only a caller starts one": ({ had, did, on }) => implies(!had("supervisor") && did("supervisor"), on("open")),
    "it waits to end exactly while it runs nothing": ({ has, latest }) =>
      has("after linger") ===
      (has("supervisor") &&
        ["on started", "on idle"].includes(latest("supervisor", "on started", "on busy", "on idle") ?? "")),
    "a caller gets the whole wait for its first command": (step) =>
      implies(step.did("admit") && step.has("after linger"), step.timerMs !== undefined),
  },
  alwaysReachable: {
    "a sandbox can always end": (now) => now.matches("stopped"),
    "a sandbox can always run": (now) => now.matches({ live: "running" }),
  },
} satisfies Model;
