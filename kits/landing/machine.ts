import { messageOf, Statechart } from "tau/kit";
import { and, assign, not, setup, type SnapshotFrom, stateIn } from "xstate";
import type { Problem, Stage } from "./protocol.ts";

/** How often a landing goes back to its thread. */
export const MAX_ROUNDS = 3;
/** How long one try may keep the others waiting. */
export const DEADLINE_MINUTES = 60;

interface Start {
  /** Where it stood when the host last ran. */
  readonly stage: Stage;
  readonly round: number;
  readonly problem?: Problem;
  /** An undo has no thread to go back to. */
  readonly canMend: boolean;
}

interface Context extends Start {
  /** Either one waits for an advance that has begun. */
  readonly interruption?: "cancel" | "deadline";
}

/** `fault` is something that the thread may be able to mend. `done` means that the base has all of the work. */
export type Outcome =
  | { readonly is: "merged" | "working" | "passed" | "protected" | "moved" | "busy" | "done" }
  | { readonly is: "fault" | "obstacle"; readonly problem: Problem };

function problemIn(event: object): Problem | undefined {
  if ("error" in event) return { reason: "failed", text: messageOf(event.error) };
  const { output } = event as { output: Outcome };
  return "problem" in output ? output.problem : undefined;
}

const when = <Target extends string>(is: Outcome["is"], target: Target) =>
  ({ guard: { type: "outcomeIs", params: is }, target }) as const;
const leaveOut = { target: "#landing.left-out", actions: "noteProblem" } as const;
const onProblem = [
  { guard: "canMend", target: "#landing.open.mending", actions: ["noteProblem", "countRound"] },
  leaveOut,
] as const;

/** One thread's way onto its base. The base moves only to a commit that has passed the check. */
export const landingMachine = setup({
  types: { input: {} as Start, context: {} as Context, events: {} as { type: "turn-came" | "expired" | "cancel" } },
  actors: {
    placeInLine: Statechart.resource(),
    deadline: Statechart.resource(),
    merge: Statechart.task<unknown, Outcome>(),
    check: Statechart.task<unknown, Outcome>(),
    advance: Statechart.task<unknown, Outcome>(),
    pause: Statechart.task(),
    request: Statechart.task<unknown, Outcome>(),
    follow: Statechart.task<unknown, Outcome>(),
    mend: Statechart.task<{ round: number; problem: Problem }, Outcome>(),
  },
  actions: {
    stopThread: Statechart.action(),
    withdrawRequest: Statechart.action(),
    noteProblem: assign({ problem: ({ event }) => problemIn(event) }),
    countRound: assign({ round: ({ context }) => context.round + 1 }),
  },
  guards: {
    outcomeIs: ({ event }, is: Outcome["is"]) => "output" in event && (event.output as Outcome).is === is,
    canMend: ({ context, event }) =>
      "output" in event && (event.output as Outcome).is === "fault" && context.canMend && context.round < MAX_ROUNDS,
    stoodAt: ({ context }, stage: Stage) => context.stage === stage,
    isCancelled: ({ context }) => context.interruption === "cancel",
    isLate: ({ context }) => context.interruption === "deadline",
    isAdvancing: stateIn("#advancing"),
  },
}).createMachine({
  id: "landing",
  context: ({ input }) => input,
  initial: "open",
  states: {
    open: {
      initial: "resuming",
      on: { cancel: { actions: assign({ interruption: "cancel" }) } },
      always: [
        { guard: and(["isCancelled", not("isAdvancing")]), target: "cancelled" },
        {
          guard: and(["isLate", not("isAdvancing")]),
          target: "left-out",
          actions: assign({
            problem: { reason: "failed", text: `It did not land within ${DEADLINE_MINUTES} minutes.` },
          }),
        },
      ],
      states: {
        resuming: {
          always: [
            { guard: { type: "stoodAt", params: "mending" }, target: "mending" },
            { guard: { type: "stoodAt", params: "requesting" }, target: "requesting" },
            { target: "inLine" },
          ],
        },
        inLine: {
          entry: assign({ problem: undefined }),
          invoke: { src: "placeInLine" },
          initial: "waiting",
          states: {
            waiting: { on: { "turn-came": "trying" } },
            trying: {
              invoke: { src: "deadline" },
              on: { expired: { guard: not("isCancelled"), actions: assign({ interruption: "deadline" }) } },
              initial: "merging",
              states: {
                merging: {
                  invoke: {
                    src: "merge",
                    onDone: [
                      when("merged", "checking"),
                      when("done", "#landing.landed"),
                      when("working", "#landing.open.following"),
                      ...onProblem,
                    ],
                    onError: leaveOut,
                  },
                },
                checking: {
                  invoke: {
                    src: "check",
                    onDone: [when("passed", "advancing"), when("protected", "#requesting"), ...onProblem],
                    onError: leaveOut,
                  },
                },
                advancing: {
                  id: "advancing",
                  invoke: {
                    src: "advance",
                    onDone: [
                      when("done", "#landing.landed"),
                      when("moved", "merging"),
                      when("busy", "blocked"),
                      leaveOut,
                    ],
                    onError: leaveOut,
                  },
                },
                blocked: { invoke: { src: "pause", onDone: "advancing", onError: leaveOut } },
              },
            },
          },
        },
        // A review can take days, so the others go on. If one of them lands first, this one is checked again.
        requesting: {
          id: "requesting",
          invoke: {
            src: "request",
            onDone: [when("done", "#landing.landed"), when("moved", "inLine"), leaveOut],
            onError: leaveOut,
          },
        },
        following: { invoke: { src: "follow", onDone: [when("done", "inLine"), leaveOut], onError: leaveOut } },
        mending: {
          invoke: {
            src: "mend",
            input: ({ context }) => ({ round: context.round, problem: Statechart.required(context.problem) }),
            onDone: [when("done", "inLine"), leaveOut],
            onError: leaveOut,
          },
          on: { cancel: { target: "#landing.cancelled", actions: "stopThread" } },
        },
      },
    },
    landed: { type: "final" },
    "left-out": { type: "final", entry: "withdrawRequest" },
    cancelled: { type: "final", entry: "withdrawRequest" },
  },
});

/** Each innermost state has the name of a stage. */
export function stageOf({ value }: SnapshotFrom<typeof landingMachine>): Stage {
  let inner: unknown = value;
  while (typeof inner === "object") [inner] = Object.values(inner as Record<string, unknown>);
  return inner as Stage;
}
