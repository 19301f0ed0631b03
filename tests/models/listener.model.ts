import { listenerMachine } from "../../machines/host/network/listener.ts";
import { implies, type Model, type Step } from "./model.ts";

const holds = ({ trace }: Step, name: string) => trace(name, `${name} released`).endsWith(name);
const listens = ({ after }: Step) => after.matches({ bound: "listening" });

export default {
  machine: listenerMachine,
  resources: ["socket", "announcement"],
  sentBy: { listening: "socket", failed: "socket" },
  events: () => [
    ...[[], ["home"], ["work"]].map((announceOn) => ({ type: "wanted", announceOn })),
    { type: "listening" },
    { type: "failed", problem: "The port is taken." },
    { type: "close" },
  ],
  invariants: {
    "it is announced exactly while it listens and should be": (step) =>
      holds(step, "announcement") === (listens(step) && step.after.context.announceOn.length > 0),
    "it is announced where that was last wanted": (step) =>
      implies(
        step.event.type === "wanted" && holds(step, "announcement"),
        String(step.all.findLast(({ name }) => name === "announcement")?.args[1]) === String(step.event.announceOn),
      ),
    "being wanted again drops no connection": ({ event, now }) =>
      implies(event.type === "wanted", !now.includes("socket released")),
    "being wanted again after a failure tries at once": ({ before, event, now }) =>
      implies(before.matches("failed") && event.type === "wanted", now.includes("socket")),
    "a problem is shown from a failure until it listens": (step) =>
      implies(step.after.matches("failed"), step.after.context.problem !== undefined) &&
      implies(listens(step), step.after.context.problem === undefined),
    "once closed, it holds no socket": (step) => implies(step.event.type === "close", !holds(step, "socket")),
  },
  alwaysReachable: { "it can always be closed": (now) => now.matches("closed") },
} satisfies Model;
