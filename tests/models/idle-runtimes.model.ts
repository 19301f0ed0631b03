import { idleRuntimesMachine } from "../../machines/host/idle-runtimes.ts";
import { type Fold, implies, type Model } from "./model.ts";

const THREADS = ["a", "b", "c"];

/** The threads whose runtimes are idle and have not been released, longest idle first. */
const idleIn = (fold: Fold) =>
  fold<string[]>([], {
    "on went-idle": (idle, { thread }) => [...idle, thread],
    "on left-idle": (idle, { thread }) => idle.filter((other) => other !== thread),
    release: (idle, thread) => idle.filter((other) => other !== thread),
  });

export default {
  machine: idleRuntimesMachine,
  events: ({ context }) =>
    THREADS.flatMap((thread) => [
      { type: "left-idle", thread },
      ...(context.idle.includes(thread) ? [] : [0, 2].map((limit) => ({ type: "went-idle", thread, limit }))),
    ]),
  invariants: {
    "when a runtime goes idle, those over the limit are released, longest idle first": ({
      event,
      on,
      fold,
      foldBefore,
    }) => {
      const kept = [event.thread, ...idleIn(foldBefore).toReversed()].slice(0, event.limit).toReversed();
      return implies(on("went-idle"), idleIn(fold).join() === kept.join());
    },
    "nothing is released at any other time": ({ on, did }) => implies(did("release"), on("went-idle")),
  },
  alwaysReachable: { "every runtime can leave the list": ({ context }) => context.idle.length === 0 },
} satisfies Model;
