import { requestFollowerMachine } from "../../kits/requests/machine.ts";
import { implies, type Model, type Step } from "./model.ts";

const FOLDERS = ["a", "b"];
const isFollowing = ({ previous }: Step) => previous("look", "on shown", "on hidden") === "look";
const onScreen = ({ argsOf }: Step) => argsOf("on shown")[0]?.where;

export default {
  machine: requestFollowerMachine,
  events: () => [
    { type: "hidden" },
    { type: "nudged" },
    ...FOLDERS.map((cwd) => ({ type: "shown", where: { cwd } })),
    ...FOLDERS.flatMap((cwd) => [true, false].map((pending) => ({ type: "learned", cwd, pending }))),
  ],
  invariants: {
    "only the thread on screen is asked about": ({ before, after, now, all }) =>
      implies(now.includes("look"), !before.matches("hidden") && all.at(-1)?.args[1] === after.context.where),
    "it polls only after pending checks of the folder on screen": ({ before, event, after }) =>
      implies(
        after.matches({ following: "waiting" }) && !before.matches({ following: "waiting" }),
        event.type === "learned" && event.pending && event.cwd === after.context.where?.cwd,
      ),
    "once no check is pending, no timer is left": ({ before, event, after }) =>
      implies(
        before.matches("following") &&
          event.type === "learned" &&
          !event.pending &&
          event.cwd === before.context.where?.cwd,
        after.matches({ following: "resting" }),
      ),
    "the focus asks again, unless a question is under way": ({ before, event, now }) =>
      implies(
        event.type === "nudged" && before.matches("following"),
        now.includes("look") !== before.matches({ following: "asking" }),
      ),
    "a hidden page follows nothing": ({ event, after }) => implies(event.type === "hidden", after.matches("hidden")),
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
      const { before, event, after, timerMs, on } = step;
      return implies(
        on("learned") && event.cwd !== onScreen(step)?.cwd,
        after.matches(before.value) && timerMs === undefined,
      );
    },
  },
  alwaysReachable: { "it can always come to rest": (now) => now.matches({ following: "resting" }) },
} satisfies Model;
