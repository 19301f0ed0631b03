import { messageOf, Statechart } from "tau/kit";
import { assign, emit, enqueueActions, forwardTo, not, sendParent, setup, stopChild } from "xstate";
import type { Replied } from "./api.ts";
import type { ChildSnapshot, Launch } from "./place.ts";
import type { Report } from "./records.ts";

/** `dismissed`: stopped from above, so there is nobody to tell. `void`: the task never reached it. */
export interface Ending {
  readonly kind: "done" | "failed" | "stopped" | "dismissed" | "void";
  readonly reason?: string;
  /** Its thread can no longer be read. */
  readonly gone?: true;
}

/** Without `launch` or `text`, the child has gone on by itself and is only followed. */
export interface Order {
  readonly launch?: Launch;
  readonly text?: string;
}

/** What was last seen of a child. `away` says why its machine cannot be reached. */
export interface Progress {
  readonly snapshot?: ChildSnapshot;
  readonly away?: string;
}

/** What became of a task. `removed`: the agent never had a thread, and its record is gone. */
export interface Closed {
  readonly report?: Report;
  readonly removed?: true;
}

interface DelegationInput {
  readonly agent: string;
  /** It has a task already, which is to end with `ending` if that is given. */
  readonly open: boolean;
  readonly ending?: Ending;
}

type ParentEvent =
  | { type: "agent.added"; agent: string; open: boolean }
  | { type: "agent.removed" | "task.opened" | "task.closed"; agent: string }
  | { type: "report.added"; report: Report }
  | { type: "mailbox.emptied" }
  | { type: `xstate.error.actor.${string}`; actorId: string; error: unknown };

interface DelegationContext {
  readonly agent: string;
  readonly progress: Progress;
  /** How the task ends, once that is decided. */
  readonly ending?: Ending;
  /** The order that is being sent opens a task, rather than adding to one. */
  readonly opens: boolean;
  readonly resumeAsked: boolean;
  /** A stop has come, and no order or prompt since. It holds for any turn that the child's runtime starts by itself. */
  readonly halted: boolean;
}

/** What the watch on the child reports. */
export type Seen =
  | { type: "seen.working" | "seen.delegating" | "seen.cut-short" }
  | { type: "seen.ended"; ending: Ending }
  | { type: "progressed"; progress: Progress };
type DelegationEvent =
  | Seen
  | { type: "order"; order: Order }
  | { type: "follow" | "prompted" | "resume" | "own-agents.ended" | "cost.rose" }
  | { type: "stop"; ending: Ending };

const VOID: Ending = { kind: "void" };
const DISMISSED: Ending = { kind: "dismissed" };
const RETRY_MS = 2000;

/** One sub-agent, from its parent's side. Each task that it is given ends in exactly one stored report, or in a dismissal. */
export const delegationMachine = setup({
  types: {
    context: {} as DelegationContext,
    input: {} as DelegationInput,
    events: {} as DelegationEvent,
    emitted: {} as Replied | { type: "cost.rose" },
  },
  actors: {
    send: Statechart.task<Order>(),
    watch: Statechart.resource(),
    stop: Statechart.task(),
    report: Statechart.task<Progress & { ending: Ending }, Closed>(),
  },
  actions: {
    resume: Statechart.action(),
    tellParent: sendParent(({ context }, type: string) => ({ type, agent: context.agent })),
    reply: emit(({ event }) => ({ type: "replied" as const, ...("error" in event && { error: event.error }) })),
    halt: assign({ halted: true }),
    release: assign({ halted: false }),
    endAs: assign({ ending: ({ context, event }) => context.ending ?? ("ending" in event ? event.ending : VOID) }),
  },
  guards: {
    hasTask: ({ context }) => !context.opens,
    mustStop: ({ context }) => context.ending !== undefined,
    resumeAsked: ({ context }) => context.resumeAsked,
  },
  delays: { retry: RETRY_MS },
}).createMachine({
  id: "delegation",
  context: ({ input: { agent, open, ending } }) => ({
    agent,
    ending,
    progress: {},
    opens: !open,
    resumeAsked: false,
    halted: false,
  }),
  initial: "loading",
  on: {
    stop: { actions: "halt" },
    prompted: { actions: "release" },
    "cost.rose": { actions: emit({ type: "cost.rose" }) },
  },
  states: {
    loading: {
      always: [
        { guard: "hasTask", target: "sent", actions: { type: "tellParent", params: "task.opened" } },
        { target: "resting" },
      ],
    },
    resting: {
      description: "It has no task.",
      entry: [assign({ ending: undefined, progress: {}, opens: true }), { type: "tellParent", params: "task.closed" }],
      exit: { type: "tellParent", params: "task.opened" },
      on: {
        order: { target: "sending", actions: "release" },
        follow: {
          target: "sending",
          actions: assign({ ending: ({ context }) => (context.halted ? DISMISSED : undefined) }),
        },
      },
    },
    /** A stop waits for the send, which could otherwise arrive after it. */
    sending: {
      description: "Storing the task, then handing it to the child.",
      exit: "reply",
      on: { stop: { actions: ["endAs", "halt"] } },
      invoke: {
        src: "send",
        input: ({ event }) => (event.type === "order" ? event.order : {}),
        onDone: "sent",
        onError: [
          { guard: "hasTask", target: "sent" },
          { target: "reporting", actions: assign({ ending: VOID }) },
        ],
      },
    },
    sent: { always: [{ guard: "mustStop", target: "stopping" }, { target: "supervising" }] },
    supervising: {
      entry: assign({ opens: false }),
      invoke: { src: "watch" },
      initial: "looking",
      on: {
        progressed: {
          actions: assign({ progress: ({ context, event }) => ({ ...context.progress, ...event.progress }) }),
        },
        "seen.working": ".working",
        "seen.delegating": ".delegating",
        "seen.cut-short": ".suspended",
        "seen.ended": { target: "reporting", actions: "endAs" },
        order: "sending",
        stop: { target: "stopping", actions: ["endAs", "halt"] },
      },
      states: {
        looking: {
          exit: assign({ resumeAsked: false }),
          on: {
            resume: { actions: assign({ resumeAsked: true }) },
            "seen.cut-short": { guard: "resumeAsked", target: "suspended", actions: "resume" },
          },
        },
        working: { description: "Waiting for the child's turns to end." },
        delegating: {
          description: "The child has answered, and its own agents have not.",
          // A new watch is needed, since the old one may not show their reports in its queue yet.
          on: { "own-agents.ended": "#delegation.sent" },
        },
        suspended: {
          description: "The host's end cut the child short. Waiting for its parent to go on.",
          on: { resume: { actions: "resume" } },
        },
      },
    },
    stopping: {
      tags: "ending",
      description: "Stopping the child's agents, then the child.",
      invoke: { src: "stop", onDone: "reporting", onError: "reporting" },
    },
    reporting: {
      tags: "ending",
      description: "Storing the report for the parent.",
      invoke: {
        src: "report",
        input: ({ context }) => ({ ...context.progress, ending: context.ending ?? VOID }),
        onDone: [
          {
            guard: ({ event }) => event.output.report !== undefined,
            target: "resting",
            actions: sendParent(({ event }) => ({ type: "report.added", report: event.output.report })),
          },
          {
            guard: ({ event }) => event.output.removed === true,
            target: "resting",
            actions: { type: "tellParent", params: "agent.removed" },
          },
          { target: "resting" },
        ],
        onError: "unsaved",
      },
    },
    unsaved: {
      tags: "ending",
      description: "The report could not be stored. Waiting to try again.",
      after: { retry: "reporting" },
    },
  },
});

type MailboxEvent = { type: "report.added"; report: Report } | { type: "mailbox.emptied" | "parent.rested" };

/** The reports for one parent, each until that parent's transcript or queue holds it. */
export const mailboxMachine = setup({
  types: { context: {} as { empty: boolean; due: boolean }, events: {} as MailboxEvent },
  actors: { watchParent: Statechart.resource(), deliver: Statechart.task() },
  actions: { keep: Statechart.action<Report>() },
  guards: { isEmpty: ({ context }) => context.empty, isDue: ({ context }) => context.due },
  delays: { retry: RETRY_MS },
}).createMachine({
  id: "mailbox",
  context: { empty: true, due: false },
  initial: "empty",
  on: {
    "report.added": {
      actions: [assign({ empty: false, due: true }), { type: "keep", params: ({ event }) => event.report }],
    },
  },
  states: {
    empty: { always: { guard: not("isEmpty"), target: "holding" } },
    holding: {
      exit: sendParent({ type: "mailbox.emptied" }),
      invoke: { src: "watchParent" },
      initial: "waiting",
      on: {
        "mailbox.emptied": { actions: assign({ empty: true }) },
        "parent.rested": { actions: assign({ due: true }) },
      },
      states: {
        waiting: {
          description: "Waiting for the parent to collect them, or to end its turn.",
          always: [
            { guard: "isEmpty", target: "#mailbox.empty" },
            { guard: "isDue", target: "delivering" },
          ],
        },
        delivering: {
          description: "Sending a parent at rest what it has not had.",
          entry: assign({ due: false }),
          invoke: { src: "deliver", onDone: "waiting", onError: "undelivered" },
        },
        undelivered: { description: "Waiting to try again.", after: { retry: "delivering" } },
      },
    },
  },
});

/** One thread's sub-agents: its mailbox, and a delegation for each of them, which has the agent's id. */
export const subAgentsMachine = setup({
  types: {
    context: {} as { working: readonly string[]; hasReports: boolean },
    events: {} as ParentEvent,
    emitted: {} as { type: "own-agents.ended" },
  },
  actors: { delegation: delegationMachine, mailbox: mailboxMachine },
  actions: {
    logFailure: Statechart.action<{ error: unknown }>(),
    noteClosed: assign(({ context }, agent: string) => ({ working: context.working.filter((id) => id !== agent) })),
  },
  guards: { isAwaiting: ({ context }) => context.hasReports || context.working.length > 0 },
}).createMachine({
  id: "subAgents",
  context: { working: [], hasReports: false },
  invoke: {
    id: "mailbox",
    src: "mailbox",
    onError: { actions: { type: "logFailure", params: ({ event }) => event } },
  },
  on: {
    "agent.added": {
      actions: enqueueActions(({ enqueue, event }) =>
        enqueue.spawnChild("delegation", { id: event.agent, input: event }),
      ),
    },
    "agent.removed": {
      actions: [stopChild(({ event }) => event.agent), { type: "noteClosed", params: ({ event }) => event.agent }],
    },
    "task.opened": {
      actions: assign({ working: ({ context, event }) => [...new Set(context.working).add(event.agent)] }),
    },
    "task.closed": { actions: { type: "noteClosed", params: ({ event }) => event.agent } },
    "report.added": { actions: [assign({ hasReports: true }), forwardTo("mailbox")] },
    "mailbox.emptied": { actions: assign({ hasReports: false }) },
    // A delegation that threw is replaced by one that stops its child and reports the failure.
    "xstate.error.actor.*": {
      actions: [
        { type: "logFailure", params: ({ event }) => event },
        enqueueActions(({ enqueue, context, event: { actorId: agent, error } }) => {
          const ending: Ending = { kind: "failed", reason: `Tau could not follow it. ${messageOf(error)}` };
          enqueue.spawnChild("delegation", {
            id: agent,
            input: { agent, ending, open: context.working.includes(agent) },
          });
        }),
      ],
    },
  },
  initial: "idle",
  states: {
    idle: { always: { guard: "isAwaiting", target: "awaiting" } },
    awaiting: {
      description: "An agent has a task, or a report has yet to reach the thread.",
      always: { guard: not("isAwaiting"), target: "idle", actions: emit({ type: "own-agents.ended" }) },
    },
  },
});
