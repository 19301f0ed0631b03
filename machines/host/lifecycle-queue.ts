import { assign, sendParent, setup } from "xstate";

export interface LifecycleEvent {
  type: "job-added" | "job-removed";
  job: string;
}

/** Lets a thread's structural jobs (open, fork, rename, trash and the like) run one at a time, in the order they came. */
export const lifecycleQueueMachine = setup({
  types: { context: {} as { jobs: readonly string[] }, events: {} as LifecycleEvent },
  actions: {
    removeJob: assign({ jobs: ({ context, event }) => context.jobs.filter((job) => job !== event.job) }),
  },
  guards: {
    hasJob: ({ context }) => context.jobs.length > 0,
    isRunningJob: ({ context, event }) => event.job === context.jobs[0],
  },
}).createMachine({
  id: "lifecycleQueue",
  context: { jobs: [] },
  initial: "idle",
  on: {
    "job-added": { actions: assign({ jobs: ({ context, event }) => [...context.jobs, event.job] }) },
    "job-removed": { actions: "removeJob" },
  },
  states: {
    idle: { always: { guard: "hasJob", target: "running" } },
    running: {
      description: "Waiting for the first job to end.",
      entry: sendParent(({ context }) => ({ type: "job-started", job: context.jobs[0] })),
      on: { "job-removed": { guard: "isRunningJob", target: "idle", actions: "removeJob" } },
    },
  },
});
