import { Statechart } from "tau/kit";
import { assign, setup } from "xstate";
import type { Job } from "./job.ts";
import type { ToolStatus } from "./protocol.ts";

export interface Tool {
  readonly status: ToolStatus;
  /** What can be done with it now. */
  readonly update?: Job;
  readonly switch?: Job;
  /** A newer release is out, and no update was tried since the last check. */
  readonly outdated: boolean;
}

export interface Survey {
  readonly tools: readonly Tool[];
  /** The runtimes in which a turn runs. */
  readonly working: readonly string[];
  readonly automatic?: boolean;
  /** For a job that an earlier host did not finish. */
  readonly repair?: Job;
  /** When a source is to be asked next. Absent if there is none to ask. */
  readonly dueAt?: number;
  readonly problem?: string;
}

export interface Request {
  readonly tool: string;
  readonly kind: "update" | "switch";
}

export interface Context {
  readonly survey?: Survey;
  readonly requests: readonly Request[];
  readonly job?: Job;
  /** The survey that was requested and has not begun, and whether the running one queries every source. */
  readonly next?: "look" | "check";
  readonly forced: boolean;
}

export type SurveyEvent = { type: "listed" | "surveyed"; survey: Survey };
type ToolsEvent = SurveyEvent | { type: "look" | "check" | "turn-ended" } | { type: "request"; request: Request };

export const CHECK_EVERY_MS = 6 * 3_600_000;

/** A repair runs alone, since the next job would replace it in the store. */
export function wantedJobs({ survey, requests }: Context): Job[] {
  if (!survey) return [];
  if (survey.repair) return [survey.repair];
  return survey.tools.flatMap((tool) => {
    const request = requests.find((asked) => asked.tool === tool.status.id);
    if (request) return tool[request.kind] ?? [];
    return survey.automatic && tool.outdated && tool.update ? { ...tool.update, automatic: true } : [];
  });
}

function readyJob(context: Context): Job | undefined {
  return wantedJobs(context).find(({ runtimes }) => !runtimes.some((id) => context.survey?.working.includes(id)));
}

const jobOf = ({ context }: { context: Context }): Job => Statechart.required(context.job);

/** The agents' programs on one host. One is changed at a time, and only while its runtimes are paused. */
export const agentToolsMachine = setup({
  types: { context: {} as Context, events: {} as ToolsEvent },
  actors: {
    survey: Statechart.resource<boolean>(),
    pause: Statechart.task<Job>(),
    prepare: Statechart.task<Job>(),
    change: Statechart.task<Job>(),
    probe: Statechart.task<Job>(),
    restore: Statechart.task<Job>(),
    record: Statechart.task<Job>(),
    release: Statechart.task<Job>(),
  },
  actions: {
    askToLook: assign({ next: ({ context }) => context.next ?? "look" }),
    noteSurvey: assign((_, { survey }: { survey: Survey }) => ({ survey })),
    // A queued job that is no longer needed is dropped, so that it does not run days later when it is needed again.
    dropPointless: assign({
      requests: ({ context: { requests, survey } }) =>
        requests.filter(({ tool, kind }) => survey?.tools.some((found) => found.status.id === tool && found[kind])),
    }),
    takeRequest: assign({
      requests: ({ context: { requests, job } }) =>
        requests.filter(({ tool, kind }) => tool !== job?.tool || kind !== job.kind),
    }),
  },
  guards: {
    isAskedToLook: ({ context }) => context.next !== undefined,
    hasReadyJob: ({ context }) => readyJob(context) !== undefined,
    hasJob: ({ context }) => wantedJobs(context).length > 0,
    hasSource: ({ context }) => context.survey?.dueAt !== undefined,
    isRepair: ({ context }) => context.job?.kind === "repair",
    isSwitch: ({ context }) => context.job?.kind === "switch",
  },
  delays: { due: CHECK_EVERY_MS, retry: 10_000 },
}).createMachine({
  id: "agentTools",
  context: { requests: [], forced: false },
  initial: "surveying",
  on: {
    look: { actions: "askToLook" },
    check: { actions: assign({ next: "check" }) },
    request: {
      actions: [
        assign({
          requests: ({ context, event: { request } }) => [
            ...context.requests.filter(({ tool }) => tool !== request.tool),
            request,
          ],
        }),
        "askToLook",
      ],
    },
  },
  states: {
    surveying: {
      description: "Finding the programs, and asking the sources that are due.",
      entry: assign(({ context }) => ({ forced: context.next === "check", next: undefined, job: undefined })),
      invoke: { src: "survey", input: ({ context }) => context.forced },
      on: {
        listed: { actions: { type: "noteSurvey", params: ({ event }) => event } },
        surveyed: {
          target: "deciding",
          actions: [{ type: "noteSurvey", params: ({ event }) => event }, "dropPointless"],
        },
      },
    },
    deciding: {
      always: [
        { guard: "isAskedToLook", target: "surveying" },
        { guard: "hasReadyJob", target: "pausing", actions: assign({ job: ({ context }) => readyJob(context) }) },
        { guard: "hasJob", target: "resting.waiting" },
        { guard: "hasSource", target: "resting.scheduled" },
        { target: "resting" },
      ],
    },
    resting: {
      always: { guard: "isAskedToLook", target: "surveying" },
      initial: "dormant",
      states: {
        dormant: { description: "There is no source to ask, so no timer runs." },
        scheduled: { after: { due: "#agentTools.surveying" } },
        waiting: {
          description: "A job waits for its runtimes' turns to end.",
          on: { "turn-ended": "#agentTools.surveying" },
          // A thread may still be busy when the end of its turn is announced.
          after: { retry: "#agentTools.surveying" },
        },
      },
    },
    pausing: { invoke: { src: "pause", input: jobOf, onDone: "paused", onError: "yielding" } },
    yielding: {
      description: "A turn began first.",
      invoke: { src: "release", input: jobOf, onDone: "resting.waiting", onError: "resting.waiting" },
    },
    paused: {
      entry: "takeRequest",
      initial: "beginning",
      states: {
        beginning: { always: [{ guard: "isRepair", target: "probing" }, { target: "preparing" }] },
        preparing: {
          description: "Storing the job, and fetching what a roll-back would need.",
          invoke: { src: "prepare", input: jobOf, onDone: "changing", onError: "recording" },
        },
        changing: {
          invoke: {
            src: "change",
            input: jobOf,
            onDone: "recording",
            onError: [{ guard: "isSwitch", target: "restoring" }, { target: "recording" }],
          },
        },
        probing: {
          description: "A program that runs needs no repair.",
          invoke: { src: "probe", input: jobOf, onDone: "recording", onError: "restoring" },
        },
        restoring: { invoke: { src: "restore", input: jobOf, onDone: "recording", onError: "recording" } },
        recording: {
          invoke: { src: "record", input: jobOf, onDone: "#agentTools.releasing", onError: "#agentTools.releasing" },
        },
      },
    },
    releasing: { invoke: { src: "release", input: jobOf, onDone: "surveying", onError: "surveying" } },
  },
});
