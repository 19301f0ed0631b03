import { lifecycleQueueMachine } from "../../machines/host/lifecycle-queue.ts";
import { type Fold, implies, type Model } from "./model.ts";

/** The oldest job that was added and not removed. */
const oldest = (fold: Fold) =>
  fold<string[]>([], {
    "on job-added": (open, { job }) => [...open, job],
    "on job-removed": (open, { job }) => open.filter((other) => other !== job),
  })[0];

export default {
  machine: lifecycleQueueMachine,
  events: ({ context }) =>
    ["open", "fork", "rename"].map((job) => ({ type: context.jobs.includes(job) ? "job-removed" : "job-added", job })),
  invariants: {
    "a job is started once, when it becomes the oldest one that is open": ({ fold, foldBefore, did }) =>
      did("job-started to parent") === (oldest(fold) !== undefined && oldest(fold) !== oldest(foldBefore)),
    "the thread is told which job has started": ({ fold, did, argsOf }) =>
      implies(did("job-started to parent"), argsOf("job-started to parent")[0]?.job === oldest(fold)),
  },
  alwaysReachable: { "the queue can always drain": (snapshot) => snapshot.matches("idle") },
} satisfies Model;
