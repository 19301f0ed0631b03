import { assign, setup } from "xstate";
import { action, task } from "../effects.ts";

export interface RestartBudget {
  readonly restarts: number;
  readonly withinMs: number;
}

interface Context {
  readonly budget: RestartBudget;
  /** When children failed, within the budget's window. */
  readonly failures: readonly number[];
}

export type SupervisorEvent = { type: "child.failed"; id: string; at: number; error: unknown } | { type: "stop" };

function recentFailures({ budget, failures }: Context, now: number): number[] {
  return failures.filter((at) => now - at < budget.withinMs);
}

/** Restarts a failed child, alone, until failures come faster than the budget allows. */
export const supervisorMachine = setup({
  types: { context: {} as Context, input: {} as RestartBudget, events: {} as SupervisorEvent },
  actions: {
    restartChild: action<string>(),
    escalate: action<{ error: unknown }>(),
    abandonChildren: action(),
  },
  actors: { stopChildren: task() },
  guards: {
    withinBudget: ({ context }, { at }: { at: number }) => recentFailures(context, at).length < context.budget.restarts,
  },
  delays: { stopDeadline: 8000 },
}).createMachine({
  id: "supervisor",
  context: ({ input }) => ({ budget: input, failures: [] }),
  initial: "supervising",
  states: {
    supervising: {
      on: {
        "child.failed": [
          {
            guard: { type: "withinBudget", params: ({ event }) => event },
            actions: [
              assign({ failures: ({ context, event }) => [...recentFailures(context, event.at), event.at] }),
              { type: "restartChild", params: ({ event }) => event.id },
            ],
          },
          { target: "stopping", actions: { type: "escalate", params: ({ event }) => event } },
        ],
        stop: "stopping",
      },
    },
    stopping: {
      invoke: { src: "stopChildren", onDone: "stopped", onError: { target: "stopped", actions: "abandonChildren" } },
      after: { stopDeadline: { target: "stopped", actions: "abandonChildren" } },
    },
    stopped: { type: "final" },
  },
});
