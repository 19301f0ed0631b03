import { assign, setup } from "xstate";
import { action, resource, task } from "../effects.ts";
import type { QuitAnswer, QuitQuestion } from "../protocol/window.ts";

/** `close`: the last window was closed, which ends the app everywhere but on macOS. */
export type QuitIntent = "quit" | "close" | "relaunch" | "update";

export interface Survey {
  readonly working: number;
  readonly service: boolean;
  /** The service runs from this app on Windows, where an installer kills whatever runs from its folder. */
  readonly updateEndsService: boolean;
  /** The settings `host.keepRunning` and `confirm.quitWhileRunning`. */
  readonly stays: boolean;
  readonly asks: boolean;
}

interface Context {
  readonly intent: QuitIntent;
  readonly stopsHost: boolean;
  /** Absent if the host did not say. */
  readonly working?: number;
}

export type QuitEvent =
  | { type: "chord.pressed"; guarded: boolean }
  | { type: "chord.repeated" }
  | { type: "requested"; intent: QuitIntent }
  | ({ type: "surveyed" } & Survey)
  | { type: "answered"; answer: QuitAnswer };

/** An update replaces the host's files, so it stops even a host that is set to keep running. */
const stopsHost = (intent: QuitIntent, { service, updateEndsService, stays }: Survey): boolean =>
  intent === "update" ? !service || updateEndsService : !service && !stays;

export function quitQuestion({ intent, working }: Context): QuitQuestion {
  const updating = intent === "update";
  const them = working === 1 ? "it" : "them";
  return {
    title:
      working === undefined
        ? "Threads may still be working"
        : `${working === 1 ? "A thread is" : `${working} threads are`} still working`,
    text: `${updating ? "Updating" : "Quitting"} stops Tau, which interrupts ${them}. Queued messages are kept.`,
    stop: updating ? "Stop and update" : "Stop and quit",
    leave: updating ? undefined : `Quit and leave ${them} working`,
  };
}

/**
 * Runs from a request to quit to the end of the window's process. A held chord is detected by its repeats, because
 * macOS sends no key-up under ⌘, and Electron sends none after a key-down that the page did not get.
 */
export const quitMachine = setup({
  types: { context: {} as Context, events: {} as QuitEvent },
  actors: {
    survey: resource(),
    question: resource<QuitQuestion>(),
    /** Fails if the user keeps the page open for its unsaved work. */
    closeWindow: task(),
    stopHost: task<QuitIntent>(),
  },
  actions: { exit: action<QuitIntent>() },
  delays: { hold: 900, hint: 1500, repeatGap: 250, surveyDeadline: 5000 },
}).createMachine({
  id: "quit",
  context: { intent: "quit", stopsHost: false },
  initial: "running",
  states: {
    running: {
      entry: assign({ intent: "quit", stopsHost: false, working: undefined }),
      initial: "idle",
      on: {
        requested: [
          {
            guard: ({ event }) => event.intent === "close" || event.intent === "relaunch",
            target: "closing",
            actions: assign({ intent: ({ event }) => event.intent }),
          },
          { target: "surveying", actions: assign({ intent: ({ event }) => event.intent }) },
        ],
      },
      states: {
        idle: {
          on: {
            "chord.pressed": [
              { guard: ({ event }) => event.guarded, target: "pressed" },
              { target: "#quit.surveying" },
            ],
          },
        },
        pressed: { tags: "hint", after: { hold: "pressedLong" }, on: { "chord.pressed": "#quit.surveying" } },
        pressedLong: {
          tags: "hint",
          after: { hint: "idle" },
          on: { "chord.pressed": "#quit.surveying", "chord.repeated": "held" },
        },
        // This waits until the chord is released, since it would otherwise also quit the app behind this one.
        held: {
          tags: "hint",
          after: { repeatGap: "#quit.surveying" },
          on: { "chord.repeated": { target: "held", reenter: true } },
        },
      },
    },
    surveying: {
      invoke: { src: "survey" },
      after: { surveyDeadline: "asking" },
      on: {
        surveyed: [
          {
            guard: ({ context, event }) => stopsHost(context.intent, event) && event.asks && event.working > 0,
            target: "asking",
            actions: assign({ working: ({ event }) => event.working }),
          },
          {
            target: "closing",
            actions: assign({ stopsHost: ({ context, event }) => stopsHost(context.intent, event) }),
          },
        ],
      },
    },
    asking: {
      invoke: { src: "question", input: ({ context }) => quitQuestion(context) },
      on: {
        answered: [
          { guard: ({ event }) => event.answer === "stop", target: "closing", actions: assign({ stopsHost: true }) },
          { guard: ({ context, event }) => event.answer === "leave" && context.intent === "quit", target: "closing" },
          { target: "running" },
        ],
        requested: [
          { guard: ({ event }) => event.intent === "close", target: "closing", actions: assign({ intent: "close" }) },
          // The page that was asked may be gone.
          { target: "asking", reenter: true },
        ],
      },
    },
    closing: {
      invoke: {
        src: "closeWindow",
        onDone: [{ guard: ({ context }) => context.stopsHost, target: "stoppingHost" }, { target: "gone" }],
        onError: "running",
      },
    },
    stoppingHost: {
      invoke: { src: "stopHost", input: ({ context }) => context.intent, onDone: "gone", onError: "gone" },
    },
    gone: { type: "final", entry: { type: "exit", params: ({ context }) => context.intent } },
  },
});
