import { spareWorkerMachine } from "../../machines/pi/spare-worker.ts";
import { implies, type Model, type Step } from "./model.ts";

const hadSpare = ({ previous }: Step) => previous("startSpare", "on taken") === "startSpare";
const wasAnnounced = ({ previous }: Step) => previous("on launch-expected", "on launched") === "on launch-expected";

export default {
  machine: spareWorkerMachine,
  events: (now) => [
    { type: "host-started" },
    { type: "taken" },
    ...[false, true].map((soon) => ({ type: "launch-expected", soon })),
    // A launch takes the spare first.
    ...(now.matches("ready") ? [] : [{ type: "launched" }]),
  ],
  invariants: {
    "there is never a second spare": (step) => implies(hadSpare(step), !step.did("startSpare")),
    "a spare starts after the pause, or at once for a prompt that is being typed, and at no other time": (step) => {
      const { event, on, did } = step;
      return did("startSpare") === (on("after pause") || (on("launch-expected") && event.soon && !hadSpare(step)));
    },
    "a spare is due once the host has started": (step) =>
      implies(step.on("host-started") && !hadSpare(step), step.has("after pause")),
    "a spare that is taken is replaced": (step) => implies(step.on("taken") && hadSpare(step), step.has("after pause")),
    "a page that shows a thread without a process gets a spare, after a new pause": (step) =>
      implies(step.on("launch-expected") && !step.event.soon && !hadSpare(step), step.timerMs === 1500),
    "a launch is followed by a spare exactly if no page announced it": (step) =>
      implies(step.on("launched"), wasAnnounced(step) ? !step.has("after pause") : step.timerMs === 1500),
  },
  alwaysReachable: { "there can always be a spare again": (now) => now.matches("ready") },
} satisfies Model;
