import { action, resource, task } from "tau/kit";
import { assign, setup } from "xstate";

/** `dismissed`: stopped from above, so there is nobody to tell. `void`: the task never reached it. */
export interface Ending {
  readonly kind: "done" | "failed" | "stopped" | "dismissed" | "void";
  readonly reason?: string;
  /** Its thread can no longer be read. */
  readonly gone?: true;
}

interface DelegationContext {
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
  | { type: "seen.ended"; ending: Ending };
export type DelegationEvent =
  | Seen
  | { type: "order" | "follow" | "prompted" | "resume" | "own-agents.ended" }
  | { type: "stop"; ending: Ending };

const VOID: Ending = { kind: "void" };
const DISMISSED: Ending = { kind: "dismissed" };
const RETRY_MS = 2000;

/** One sub-agent, from its parent's side. Each task that it is given ends in exactly one stored report, or in a dismissal. */
export const delegationMachine = setup({
  types: { context: {} as DelegationContext, input: {} as { open: boolean }, events: {} as DelegationEvent },
  actors: { send: task(), watch: resource(), stop: task(), report: task<Ending>() },
  actions: {
    resume: action(),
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
  context: ({ input }) => ({ opens: !input.open, resumeAsked: false, halted: false }),
  initial: "loading",
  on: { stop: { actions: "halt" }, prompted: { actions: "release" } },
  states: {
    loading: { always: [{ guard: "hasTask", target: "supervising" }, { target: "resting" }] },
    resting: {
      description: "It has no task.",
      entry: assign({ ending: undefined, opens: true }),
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
      on: { stop: { actions: ["endAs", "halt"] } },
      invoke: {
        src: "send",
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
      invoke: { src: "report", input: ({ context }) => context.ending ?? VOID, onDone: "resting", onError: "unsaved" },
    },
    unsaved: {
      tags: "ending",
      description: "The report could not be stored. Waiting to try again.",
      after: { retry: "reporting" },
    },
  },
});

export type MailboxEvent = { type: "added" | "emptied" | "parent.rested" };

/** The reports for one parent, each until that parent's transcript or queue holds it. */
export const mailboxMachine = setup({
  types: { context: {} as { empty: boolean; due: boolean }, events: {} as MailboxEvent },
  actors: { watchParent: resource(), deliver: task() },
  guards: { isEmpty: ({ context }) => context.empty, isDue: ({ context }) => context.due },
  delays: { retry: RETRY_MS },
}).createMachine({
  id: "mailbox",
  context: { empty: true, due: false },
  initial: "empty",
  states: {
    empty: { on: { added: { target: "holding", actions: assign({ empty: false, due: true }) } } },
    holding: {
      invoke: { src: "watchParent" },
      initial: "waiting",
      on: {
        added: { actions: assign({ empty: false, due: true }) },
        emptied: { actions: assign({ empty: true }) },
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
