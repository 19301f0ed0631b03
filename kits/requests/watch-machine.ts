import { messageOf, Refusal, Statechart } from "tau/kit";
import { assign, setup } from "xstate";
import type { KitStatus } from "../common/api.ts";
import type { Wake } from "./watch-record.ts";

/** A thread's status, without the state that follows from the watch's options. */
export type Note = Pick<KitStatus, "label" | "detail" | "reason">;

/** What a step has found. */
export type Finding =
  /** The thread has work to do, or work to push. */
  | { kind: "due" }
  /** All of its work is pushed, and the request has changed. */
  | { kind: "changed" }
  | { kind: "waiting"; note: Note; isNews: boolean }
  /** The commit `head` is green and approved. `behind`: it must contain its base first. */
  | { kind: "ready" | "behind"; head: string; note: Note; isNews: boolean }
  | { kind: "problem"; wake: Wake }
  | { kind: "over"; status: KitStatus };

/** `cut-off`: the host ended during a turn that nobody attends. */
export type WorkEnd = "succeeded" | "failed" | "cut-off";

export interface WatchInput {
  readonly merge: boolean;
  readonly hasRequest: boolean;
  /** The thread has work that is not pushed yet, or is about to. */
  readonly due: boolean;
  /** Set once the watch is to end, with the status that it leaves. */
  readonly ending?: { status?: KitStatus };
}

export interface WatchContext extends WatchInput {
  readonly finding?: Finding;
  readonly error?: unknown;
  /** The number of steps in a row that have failed, and of looks that brought no news. */
  readonly failures: number;
  readonly quiet: number;
}

export type WatchEvent =
  | { type: "turn-began" }
  | { type: "options-changed"; merge: boolean }
  /** Somebody has seen or made a change on the forge. */
  | { type: "nudged" }
  | { type: "expired" }
  | { type: "stop"; status?: KitStatus };

export const MAX_FAILURES = 4;

const failed = (label: string, detail: string): WatchInput["ending"] => ({
  status: { state: "failed", reason: "failed", label, detail, untilNextTurn: true },
});
const needsUser = ({ failures, error }: WatchContext): boolean =>
  failures >= MAX_FAILURES || Refusal.is(error, "invalid", "forbidden", "not-found");

/** Work that cannot be pushed has failed, unless somebody waits for the merge that may still follow. */
function stateWhileFailing(context: WatchContext): KitStatus["state"] {
  if (context.merge) return "running";
  if (!context.due) return "watching";
  return needsUser(context) ? "failed" : "running";
}

function found<Kind extends Finding["kind"]>({ finding }: WatchContext): Finding & { kind: Kind } {
  return Statechart.required(finding) as Finding & { kind: Kind };
}

const watchSetup = setup({
  types: { input: {} as WatchInput, context: {} as WatchContext, events: {} as WatchEvent },
  actors: {
    /** Sends the stored wake-up prompt if there is one, and waits until the thread has no work left. */
    awaitWork: Statechart.task<unknown, WorkEnd>(),
    resume: Statechart.task<unknown, Finding>(),
    /** Commits and pushes, and creates the request if there is none. */
    publish: Statechart.task<unknown, Finding>(),
    look: Statechart.task<unknown, Finding>(),
    /** Stores the prompt, unless a limit has been reached. */
    prepareWake: Statechart.task<Wake, Finding>(),
    mergeBase: Statechart.task<unknown, Finding>(),
    merge: Statechart.task<string, Finding>(),
    /** Sends `expired` when the time limit is reached. */
    deadline: Statechart.resource(),
    finish: Statechart.task<KitStatus | undefined>(),
  },
  actions: {
    report: Statechart.action<KitStatus>(),
    reportWork: Statechart.action(),
    keepFinding: assign((_, finding: Finding) => ({ finding })),
    keepError: assign(({ context }, error: unknown) => ({ error, failures: context.failures + 1 })),
  },
  guards: {
    found: ({ context }, kind: Finding["kind"]) => context.finding?.kind === kind,
    mayMerge: ({ context }, kind: Finding["kind"]) => context.merge && context.finding?.kind === kind,
  },
  delays: { poll: 15_000, retry: 15_000 },
});

const onError = {
  target: "#requestWatch.active.failing",
  actions: { type: "keepError", params: ({ event }: { event: { error: unknown } }) => event.error },
} as const;
/** For the steps that run only once there is a request. */
const backOff = { ...onError, target: "#requestWatch.active.backingOff" } as const;
const onDone = {
  target: "#requestWatch.active.deciding",
  actions: { type: "keepFinding", params: ({ event }: { event: { output: Finding } }) => event.output },
} as const;

/** Follows one thread's pull request until it is merged or closed. */
export const requestWatchMachine = watchSetup.createMachine({
  id: "requestWatch",
  context: ({ input }) => ({ ...input, failures: 0, quiet: 0 }),
  initial: "starting",
  states: {
    starting: { always: [{ guard: ({ context }) => context.ending !== undefined, target: "ending" }, "active"] },
    active: {
      initial: "choosing",
      invoke: { src: "deadline" },
      on: {
        expired: {
          target: "ending",
          actions: assign({ ending: failed("The watch has expired", "The watch's time limit was reached.") }),
        },
        stop: { target: "ending", actions: assign({ ending: ({ event }) => ({ status: event.status }) }) },
        "turn-began": ".working",
        "options-changed": { target: ".choosing", actions: assign({ merge: ({ event }) => event.merge }) },
      },
      states: {
        choosing: { always: [{ guard: ({ context }) => context.due, target: "working" }, "looking"] },
        working: {
          entry: [assign({ due: true }), "reportWork"],
          invoke: {
            src: "awaitWork",
            onDone: [
              { guard: ({ event }) => event.output === "succeeded", target: "publishing" },
              { guard: ({ event }) => event.output === "cut-off", target: "resuming" },
              { target: "paused" },
            ],
            onError,
          },
        },
        resuming: { invoke: { src: "resume", onDone, onError } },
        paused: {
          description: "The work of a turn or a goal that failed is not pushed.",
          entry: {
            type: "report",
            params: {
              state: "watching",
              label: "Watch paused",
              detail: "The watch continues after the next successful turn.",
            },
          },
        },
        publishing: { invoke: { src: "publish", onDone, onError } },
        looking: { invoke: { src: "look", onDone, onError: backOff } },
        deciding: {
          always: [
            {
              guard: { type: "found", params: "over" },
              target: "#requestWatch.ending",
              actions: assign({ ending: ({ context }) => ({ status: found<"over">(context).status }) }),
            },
            { guard: { type: "found", params: "due" }, target: "working" },
            {
              guard: { type: "found", params: "changed" },
              target: "looking",
              actions: assign({ due: false, hasRequest: true }),
            },
            { guard: { type: "found", params: "problem" }, target: "waking" },
            { guard: { type: "mayMerge", params: "ready" }, target: "merging" },
            { guard: { type: "mayMerge", params: "behind" }, target: "updating" },
            { target: "waiting" },
          ],
        },
        waking: {
          invoke: {
            src: "prepareWake",
            input: ({ context }) => found<"problem">(context).wake,
            onDone,
            onError,
          },
        },
        updating: { invoke: { src: "mergeBase", onDone, onError: backOff } },
        merging: {
          invoke: { src: "merge", input: ({ context }) => found<"ready">(context).head, onDone, onError: backOff },
        },
        waiting: {
          entry: [
            assign(({ context }) => ({ failures: 0, quiet: found<"waiting">(context).isNews ? 0 : context.quiet + 1 })),
            {
              type: "report",
              params: ({ context }) => ({
                ...found<"waiting">(context).note,
                state: context.merge ? "running" : "watching",
              }),
            },
          ],
          after: { poll: "looking" },
          on: { nudged: "looking" },
        },
        failing: {
          description: "A request that exists is worth waiting for, even through an expired sign-in.",
          always: [
            {
              guard: ({ context }) => !context.hasRequest && needsUser(context),
              target: "#requestWatch.ending",
              actions: assign({
                ending: ({ context }) => failed("No pull request was created", messageOf(context.error)),
              }),
            },
            "backingOff",
          ],
        },
        backingOff: {
          entry: {
            type: "report",
            params: ({ context }) => ({
              state: stateWhileFailing(context),
              label: needsUser(context) ? "The watch needs you" : "The watch is retrying",
              detail: messageOf(context.error),
              reason: needsUser(context) ? "failed" : undefined,
            }),
          },
          after: { retry: "choosing" },
        },
      },
    },
    ending: {
      invoke: { src: "finish", input: ({ context }) => context.ending?.status, onDone: "ended", onError: "ended" },
    },
    ended: { type: "final" },
  },
});
