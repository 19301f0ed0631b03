import { idleRuntimesMachine } from "../../machines/host/idle-runtimes.ts";
import { implies, type Model, type Step } from "./model.ts";

const THREADS = ["a", "b", "c"];

/** The runtimes that were idle when this step began to release some, longest idle first. */
function idleIn({ history, now }: Step): string[] {
  const idle = new Set<string>();
  for (const { name, args } of history.slice(0, history.length - now.length)) {
    if (name === "on went-idle") idle.add(args[0].thread);
    else idle.delete(name === "release" ? args[0] : args[0].thread);
  }
  return [...idle];
}

export default {
  machine: idleRuntimesMachine,
  events: ({ context }) =>
    THREADS.flatMap((thread) => [
      { type: "left-idle", thread },
      ...(context.idle.includes(thread) ? [] : [0, 2].map((limit) => ({ type: "went-idle", thread, limit }))),
    ]),
  invariants: {
    "when a runtime goes idle, those over the limit are released, longest idle first": (step) => {
      const released = step.all.slice(step.all.length - step.now.length).map(({ args }) => args[0]);
      return implies(
        step.on("went-idle"),
        released.join() === idleIn(step).toReversed().slice(step.event.limit).toReversed().join(),
      );
    },
    "nothing is released at any other time": ({ on, did }) => implies(did("release"), on("went-idle")),
  },
  alwaysReachable: { "every runtime can leave the list": ({ context }) => context.idle.length === 0 },
} satisfies Model;
