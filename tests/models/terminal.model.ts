import { terminalMachine } from "../../kits/terminal/machine.ts";
import { implies, type Model, type Step } from "./model.ts";

const wasRunning = ({ previous }: Step) => previous("showFailure", "unlist") === undefined;

export default {
  machine: terminalMachine,
  events: () => [{ type: "close" }, { type: "exited" }, { type: "exited", failure: "It ended with code 1." }],
  invariants: {
    "only a running shell gets a hang-up, since its process id may be reused later": (step) =>
      step.did("hangUp") === (wasRunning(step) && step.on("close")),
    "a failure stays on screen until the user closes it": (step) =>
      implies(wasRunning(step) && step.event.failure !== undefined, step.did("showFailure")) &&
      implies(step.previous("showFailure", "unlist") === "showFailure" && !step.on("close"), step.now.length === 0),
    "it is removed from the list once, and its processes are killed after that": ({ ended, has, trace }) =>
      trace("unlist", "killAll") === (ended ? "unlist,killAll" : has("after grace") ? "unlist" : ""),
    "programs get time to save before they are killed": ({ on, did }) => implies(did("killAll"), on("after grace")),
    "a close or a clean exit takes it off the list": ({ event, on, trace, previous }) =>
      implies(
        on("close") || (on("exited") && event.failure === undefined && previous("showFailure") === undefined),
        trace("unlist") === "unlist",
      ),
    "a failure is shown only if there was one, and the terminal stays listed": ({ event, did }) =>
      implies(did("showFailure"), event.failure !== undefined && !did("unlist")),
    "its processes are killed when the grace time ends": ({ on, did, has }) =>
      implies(did("unlist"), has("after grace")) && implies(on("after grace"), did("killAll")),
    "a failure is shown once, and a shell that has failed gets no hang-up": ({ did, previous }) =>
      implies(previous("showFailure") !== undefined, !did("showFailure", "hangUp")),
  },
  alwaysReachable: { "a terminal can always end": (now) => now.matches("gone") },
} satisfies Model;
