import { assign, setup } from "xstate";
import { action, task } from "../effects.ts";

export type LifecycleEvent = { type: "job.added"; job: string };

/** Runs a thread's structural jobs (open, fork, rename, trash and the like) one at a time, in the order they came. */
export const lifecycleQueueMachine = setup({
  types: { context: {} as { jobs: readonly string[] }, events: {} as LifecycleEvent },
  actions: {
    dropJob: assign({ jobs: ({ context }) => context.jobs.slice(1) }),
    resolveJob: action<string>(),
    rejectJob: action<{ job: string; error: unknown }>(),
  },
  actors: { runJob: task<string>() },
  guards: { hasJob: ({ context }) => context.jobs.length > 0 },
}).createMachine({
  id: "lifecycleQueue",
  context: { jobs: [] },
  initial: "idle",
  on: { "job.added": { actions: assign({ jobs: ({ context, event }) => [...context.jobs, event.job] }) } },
  states: {
    idle: { always: { guard: "hasJob", target: "running" } },
    running: {
      invoke: {
        src: "runJob",
        input: ({ context }) => context.jobs[0] ?? "",
        onDone: {
          target: "idle",
          actions: [{ type: "resolveJob", params: ({ context }) => context.jobs[0] ?? "" }, "dropJob"],
        },
        onError: {
          target: "idle",
          actions: [
            { type: "rejectJob", params: ({ context, event }) => ({ job: context.jobs[0] ?? "", error: event.error }) },
            "dropJob",
          ],
        },
      },
    },
  },
});
