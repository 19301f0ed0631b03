import { lifecycleQueueMachine } from "../../machines/host/lifecycle-queue.ts";
import { implies, type Model } from "./model.ts";

export default {
  machine: lifecycleQueueMachine,
  tasks: ["runJob"],
  events: ({ context }) =>
    ["open", "fork", "close"].filter((job) => !context.jobs.includes(job)).map((job) => ({ type: "job.added", job })),
  invariants: {
    "jobs never interleave, and each is answered as it ended": ({ trace }) =>
      /^(runJob,(runJob done,resolveJob|runJob failed,rejectJob),?)*(runJob)?$/.test(
        trace("runJob", "runJob done", "runJob failed", "resolveJob", "rejectJob"),
      ),
    "the answer goes to the job that ran": ({ all }) => {
      const jobs = all.filter(({ args }) => args.length > 0).map(({ args }) => (args[0] as any).job ?? args[0]);
      return jobs.every((job, index) => index % 2 === 0 || job === jobs[index - 1]);
    },
    "jobs run in the order they came": ({ before, event, did, argsOf }) =>
      implies(did("runJob"), argsOf("runJob")[0] === (before.context.jobs[1] ?? event.job)),
    "a job runs exactly while one that was added has not been answered": ({ has, count }) =>
      has("runJob") === count("on job.added") > count("resolveJob") + count("rejectJob"),
  },
  alwaysReachable: { "the queue can always drain": (snapshot) => snapshot.matches("idle") },
} satisfies Model;
