import { unseenWindowMachine } from "../../machines/window/unseen-window.ts";
import { implies, type Model, type Step } from "./model.ts";

const isOff = ({ had }: Step) => !had("after linkDeadline", "after idle", "stop");

export default {
  machine: unseenWindowMachine,
  tasks: ["start", "stop"],
  events: () => ["needed", "linked", "used", "left"].map((type) => ({ type })),
  shows: ({ context }) => ({ problem: context.problem }),
  invariants: {
    "it is started only for a call": ({ now, event }) => implies(now.includes("start"), event.type === "needed"),
    "only a timer stops it": ({ now, event }) => implies(now.includes("stop"), event.type.startsWith("xstate.after")),
    "a start that fails or times out reports why": ({ shown, on }) =>
      implies(on("start failed", "after linkDeadline"), Boolean(shown.problem)),
    "a call starts it if it is off, with a deadline and without the last problem": (step) => {
      const { shown, on, did, has } = step;
      return implies(
        on("needed") && isOff(step),
        did("start") && has("after linkDeadline") && shown.problem === undefined,
      );
    },
    "its idle timer starts when it links, and restarts at each use": ({ timerMs, on, had, has }) =>
      implies(
        (on("linked") && !had("after idle", "stop")) || (on("used") && had("after idle")),
        has("after idle") && timerMs !== undefined,
      ),
    "it is stopped when it is idle or does not link in time": ({ on, has }) =>
      implies(on("after idle", "after linkDeadline"), has("stop")),
    "it is off after a failed start, after a stop, and when the window leaves": ({ on, had, has }) =>
      implies(
        on("start failed", "stop done", "stop failed") || (on("left") && had("after idle")),
        !has("after linkDeadline", "after idle", "stop"),
      ),
  },
  alwaysReachable: { "it can always end": (snapshot) => snapshot.matches("off") },
} satisfies Model;
