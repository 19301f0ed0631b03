import { lifecycleQueueMachine } from "../../machines/host/lifecycle-queue.ts";
import { implies, type Model, type Step } from "./model.ts";

/** The jobs that were added and not removed, in the order they came. */
function openJobs(history: Step["history"]): string[] {
  const open = new Set<string>();
  for (const { name, args } of history) {
    if (name === "on job-added") open.add(args[0].job);
    if (name === "on job-removed") open.delete(args[0].job);
  }
  return [...open];
}

export default {
  machine: lifecycleQueueMachine,
  events: ({ context }) =>
    ["open", "fork", "rename"].map((job) => ({ type: context.jobs.includes(job) ? "job-removed" : "job-added", job })),
  invariants: {
    "the job that was started last is always the oldest one that is open": ({ history, argsOf }) =>
      implies(openJobs(history).length > 0, argsOf("job-started to parent")[0]?.job === openJobs(history)[0]),
    "a job is started once, when it becomes the oldest": ({ history, now, did }) => {
      const [first] = openJobs(history);
      const [firstBefore] = openJobs(history.slice(0, -1 - now.length));
      return did("job-started to parent") === (first !== undefined && first !== firstBefore);
    },
  },
  alwaysReachable: { "the queue can always drain": (snapshot) => snapshot.matches("idle") },
} satisfies Model;
