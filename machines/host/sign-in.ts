import { assign, setup } from "xstate";
import { action, required, resource } from "../effects.ts";
import type { SignInNote, SignInPrompt, SignInRequest, SignInStep } from "../protocol/sign-in.ts";

const KEPT_NOTES = 6;

interface Context {
  readonly attempt?: string;
  readonly request?: SignInRequest;
  readonly notes: readonly SignInNote[];
  readonly prompt?: SignInPrompt;
  readonly reason?: string;
}

/** What the runtime's own flow reports. */
export type FlowEvent = SignInStep | { type: "succeeded" } | { type: "failed"; reason: string };

export type SignInEvent =
  | FlowEvent
  | { type: "start"; attempt: string; request: SignInRequest }
  | { type: "answer"; prompt: string; text: string }
  | { type: "cancel"; attempt: string };

/** One attempt at a time to sign in to a provider. An answer is passed on and never kept. */
export const signInMachine = setup({
  types: { context: {} as Context, events: {} as SignInEvent },
  actions: { passAnswer: action<{ prompt: string; text: string }>() },
  actors: { flow: resource<SignInRequest>() },
  guards: {
    answersOpenPrompt: ({ context, event }) => event.type === "answer" && event.prompt === context.prompt?.id,
    isThisAttempt: ({ context, event }) => event.type === "cancel" && event.attempt === context.attempt,
  },
  delays: { patience: 15 * 60_000 },
}).createMachine({
  id: "signIn",
  context: { notes: [] },
  initial: "idle",
  on: {
    start: {
      target: ".open",
      actions: assign(({ event }) => ({
        attempt: event.attempt,
        request: event.request,
        notes: [],
        reason: undefined,
      })),
    },
  },
  states: {
    idle: {},
    open: {
      invoke: { src: "flow", input: ({ context }) => required(context.request) },
      exit: assign({ prompt: undefined, notes: [] }),
      after: { patience: { target: "failed", actions: assign({ reason: "It was not finished within 15 minutes." }) } },
      on: {
        noted: {
          actions: assign({ notes: ({ context, event }) => [...context.notes, event.note].slice(-KEPT_NOTES) }),
        },
        prompted: { target: ".asking", actions: assign({ prompt: ({ event }) => event.prompt }) },
        succeeded: "done",
        failed: { target: "failed", actions: assign({ reason: ({ event }) => event.reason }) },
        cancel: { guard: "isThisAttempt", target: "idle" },
      },
      initial: "working",
      states: {
        working: { description: "Waiting for the provider.", entry: assign({ prompt: undefined }) },
        asking: {
          description: "Waiting for the user's answer.",
          on: {
            answer: {
              guard: "answersOpenPrompt",
              target: "working",
              actions: { type: "passAnswer", params: ({ event }) => event },
            },
            withdrawn: "working",
          },
        },
      },
    },
    done: {},
    failed: {},
  },
});
