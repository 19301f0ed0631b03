import { assign, setup } from "xstate";
import { action } from "../effects.ts";
import type { DeliveredPrompt } from "../protocol/runtime.ts";

interface Context {
  readonly turn: string;
  /** Calls into Pi that have not returned. An extension's command is a call without an agent run. */
  readonly calls: number;
  readonly agentRuns: boolean;
}

export type PiTurnEvent =
  | { type: "run"; prompt: DeliveredPrompt }
  | { type: "steer"; turn: string; prompt: DeliveredPrompt }
  | { type: "stop" }
  | { type: "call.returned" }
  /** `turn` is a fresh name, used if nobody prompted this run. */
  | { type: "agent.started"; turn: string }
  | { type: "agent.settled" };

/** Makes one of Tau's turns out of Pi's prompt calls and agent runs, which need not begin or end together. */
export const piTurnMachine = setup({
  types: { context: {} as Context, events: {} as PiTurnEvent },
  actions: {
    countCall: assign({ calls: ({ context }) => context.calls + 1 }),
    noteAgentRuns: assign({ agentRuns: true }),
    callPi: action<DeliveredPrompt>(),
    abort: action(),
    reportTurnStarted: action<string>(),
    reportTurnEnded: action<{ turn: string; stopped: boolean }>(),
  },
  guards: {
    allQuiet: ({ context }) => context.calls === 0 && !context.agentRuns,
    // Steering that comes too late stays with the host, which runs it as the next turn.
    forThisTurn: ({ context, event }) => event.type === "steer" && event.turn === context.turn,
  },
}).createMachine({
  id: "piTurn",
  context: { turn: "", calls: 0, agentRuns: false },
  initial: "idle",
  on: {
    run: {
      target: ".busy",
      actions: [
        assign({ turn: ({ event }) => event.prompt.id }),
        "countCall",
        { type: "callPi", params: ({ event }) => event.prompt },
      ],
    },
  },
  states: {
    idle: {
      on: {
        "agent.started": {
          target: "busy",
          actions: [
            assign({ turn: ({ event }) => event.turn }),
            "noteAgentRuns",
            { type: "reportTurnStarted", params: ({ event }) => event.turn },
          ],
        },
      },
    },
    busy: {
      initial: "working",
      on: {
        "call.returned": { actions: assign({ calls: ({ context }) => context.calls - 1 }) },
        "agent.settled": { actions: assign({ agentRuns: false }) },
      },
      states: {
        working: {
          always: {
            guard: "allQuiet",
            target: "#piTurn.idle",
            actions: { type: "reportTurnEnded", params: ({ context }) => ({ turn: context.turn, stopped: false }) },
          },
          on: {
            "agent.started": { actions: "noteAgentRuns" },
            steer: {
              guard: "forThisTurn",
              actions: ["countCall", { type: "callPi", params: ({ event }) => event.prompt }],
            },
            stop: { target: "stopping", actions: "abort" },
          },
        },
        stopping: {
          always: {
            guard: "allQuiet",
            target: "#piTurn.idle",
            actions: { type: "reportTurnEnded", params: ({ context }) => ({ turn: context.turn, stopped: true }) },
          },
          // Pi forgets an abort that came before its run began.
          on: { "agent.started": { actions: ["noteAgentRuns", "abort"] } },
        },
      },
    },
  },
});
