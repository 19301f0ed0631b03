import { requestFollowerMachine } from "../../kits/requests/machine.ts";
import { implies, type Model, type Step } from "./model.ts";

const FOLDERS = ["a", "b"];
const isFollowing = ({ previous }: Step) => previous("look", "on shown", "on hidden") === "look";
const onScreen = ({ argsOf }: Step) => argsOf("on shown")[0]?.where;
const isHidden = ({ latest }: Step) => latest("on shown", "on hidden") !== "on shown";

export default {
  machine: requestFollowerMachine,
  resources: ["look"],
  events: () => [
    { type: "hidden" },
    { type: "nudged" },
    ...FOLDERS.map((cwd) => ({ type: "shown", where: { cwd } })),
    ...FOLDERS.flatMap((cwd) => [true, false].map((pending) => ({ type: "learned", cwd, pending }))),
  ],
  invariants: {
    "the forge is asked only about the thread on screen": (step) =>
      implies(step.did("look"), !isHidden(step) && step.argsOf("look")[1] === onScreen(step)),
    "it polls only after learning of pending checks for the folder on screen": (step) => {
      const { event, on, had, has } = step;
      return implies(
        has("after poll") && !had("after poll"),
        on("learned") && event.pending && event.cwd === onScreen(step)?.cwd,
      );
    },
    "once no check is pending, no request or timer is left": (step) => {
      const { event, on, has } = step;
      return implies(
        on("learned") && isFollowing(step) && !event.pending && event.cwd === onScreen(step).cwd,
        !has("look", "after settled", "after poll"),
      );
    },
    "it asks again when the window gets the focus, unless a request is under way": (step) =>
      implies(step.on("nudged") && isFollowing(step), step.did("look") !== step.had("look")),
    "a hidden page follows nothing": (step) =>
      implies(isHidden(step), !step.has("look", "after settled", "after poll")),
    "a thread that stays on screen is asked about": (step) => {
      const { on, did, has, argsOf } = step;
      return (
        implies(on("shown"), has("after settled")) &&
        implies(on("after settled", "after poll"), did("look") && argsOf("look")[1] === onScreen(step))
      );
    },
    "pending checks of the folder on screen are polled": (step) => {
      const { event, on, has } = step;
      return implies(
        on("learned") && isFollowing(step) && event.cwd === onScreen(step).cwd,
        has("after poll") === event.pending,
      );
    },
    "an answer about another folder changes nothing": (step) => {
      const { event, now, timerMs, on, had, has } = step;
      return implies(
        on("learned") && event.cwd !== onScreen(step)?.cwd,
        now.length === 0 && timerMs === undefined && has("after poll") === had("after poll"),
      );
    },
  },
  alwaysReachable: { "it can always become idle": (now) => now.matches({ following: "resting" }) },
} satisfies Model;
