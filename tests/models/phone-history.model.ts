import { phoneHistoryMachine } from "../../machines/client/device/phone-history.ts";
import { type Fold, implies, type Model, type Step } from "./model.ts";

const screenDepth = ({ argsOf, input }: Step) => argsOf("on shown")[0]?.depth ?? input.at;
/** The depth of the browser's current history entry. */
const historyDepth = ({ input }: Step, fold: Fold): number =>
  fold(
    { at: input.at, screen: input.at },
    {
      "on shown": ({ at }, { depth }) => ({ at, screen: depth }),
      "on arrived": ({ screen }, { depth }) => ({ at: depth, screen }),
      write: ({ screen }) => ({ at: screen, screen }),
    },
  ).at;
const depthBefore = (step: Step) => historyDepth(step, step.foldBefore);

export default {
  machine: phoneHistoryMachine,
  inputs: [{ at: 1 }],
  events: () => ["shown", "arrived"].flatMap((type) => [0, 1, 2].map((depth) => ({ type, depth }))),
  invariants: {
    "nothing is written while the browser is going back": ({ did, has }) =>
      implies(has("after rewindDeadline"), !did("write")),
    "a rewind that the page started closes nothing": ({ did, had }) =>
      implies(had("after rewindDeadline"), !did("stepOut", "follow")),
    "the user's Back goes up a level, and writes nothing": (step) => {
      const { event, now, on, had } = step;
      return implies(
        !had("after rewindDeadline") && on("arrived") && event.depth < depthBefore(step),
        now.join() === "stepOut",
      );
    },
    "a rewind goes back exactly to the depth of the screen": (step) =>
      implies(step.did("rewind"), step.argsOf("rewind")[0] === historyDepth(step, step.fold) - screenDepth(step)),
    "a write starts at the browser's current entry": (step) => {
      const { event, on, did, argsOf } = step;
      return implies(
        did("write") && on("shown", "arrived"),
        argsOf("write")[0] === (on("arrived") ? event.depth : depthBefore(step)),
      );
    },
    "the user's Forward shows what the address names": (step) =>
      step.did("follow") ===
      (step.on("arrived") && !step.had("after rewindDeadline") && step.event.depth >= depthBefore(step)),
    "a shallower screen rewinds the history, and any other is written": (step) =>
      implies(
        step.on("shown") && !step.had("after rewindDeadline"),
        step.did(step.event.depth < depthBefore(step) ? "rewind" : "write"),
      ),
    "a rewind has a deadline, after which the history is written from its start": ({ on, did, has, argsOf }) =>
      implies(did("rewind"), has("after rewindDeadline")) &&
      implies(on("after rewindDeadline"), did("write") && argsOf("write")[0] === 0),
    "after a rewind, the history is brought to the depth of the latest screen": (step) =>
      implies(
        step.on("arrived") && step.had("after rewindDeadline"),
        step.did(step.event.depth > screenDepth(step) ? "rewind" : "write"),
      ),
  },
  alwaysReachable: { "it always settles": (snapshot) => snapshot.matches("settled") },
} satisfies Model;
