import { Statechart } from "tau/kit";
import { assign, setup } from "xstate";

/** How long an unused sandbox waits for a follow-up prompt. */
const LINGER_MS = 60_000;

export type SandboxEvent =
  /** `outdated`: the running sandbox has other limits than those that are now needed. */
  | { type: "open"; outdated: boolean }
  | { type: "started" | "busy" | "idle" | "turn-started" | "turn-ended" | "close" }
  | { type: "failed" | "path-replaced"; reason: string };

const reasonOf = ({ event }: { event: SandboxEvent }): string => ("reason" in event ? event.reason : "");

export const sandboxMachine = setup({
  types: { events: {} as SandboxEvent, context: {} as { inTurn: boolean } },
  actors: { supervisor: Statechart.resource() },
  actions: {
    admit: Statechart.action(),
    refuse: Statechart.action<string>(),
    reportRestart: Statechart.action<string>(),
    reportFailure: Statechart.action<string>(),
  },
  guards: {
    isOutdated: ({ event }) => event.type === "open" && event.outdated,
    isInTurn: ({ context }) => context.inTurn,
  },
  delays: { linger: LINGER_MS },
}).createMachine({
  id: "sandbox",
  context: { inTurn: false },
  initial: "stopped",
  on: {
    "turn-started": { actions: assign({ inTurn: true }) },
    "turn-ended": { actions: assign({ inTurn: false }) },
  },
  states: {
    stopped: { on: { open: "live" } },
    live: {
      invoke: { src: "supervisor" },
      initial: "starting",
      states: {
        starting: {
          on: {
            open: { guard: "isOutdated", target: "#sandbox.live", reenter: true },
            started: { target: "running", actions: "admit" },
            "path-replaced": { target: "#sandbox.live", reenter: true },
            failed: { target: "#sandbox.stopped", actions: { type: "refuse", params: reasonOf } },
            close: { target: "#sandbox.stopped", actions: { type: "refuse", params: "The sandbox was closed." } },
          },
        },
        running: {
          initial: "idle",
          on: {
            failed: { target: "#sandbox.stopped", actions: { type: "reportFailure", params: reasonOf } },
            close: "#sandbox.stopped",
          },
          states: {
            idle: {
              after: { linger: [{ guard: "isInTurn", target: "idle", reenter: true }, { target: "#sandbox.stopped" }] },
              on: {
                busy: "busy",
                open: [
                  { guard: "isOutdated", target: "#sandbox.live", reenter: true },
                  { target: "idle", reenter: true, actions: "admit" },
                ],
                "path-replaced": [
                  { guard: "isInTurn", target: "#sandbox.live", reenter: true },
                  { target: "#sandbox.stopped" },
                ],
              },
            },
            busy: {
              on: {
                idle: "idle",
                open: [
                  {
                    guard: "isOutdated",
                    target: "#sandbox.live",
                    reenter: true,
                    actions: { type: "reportRestart", params: "its limits have changed" },
                  },
                  { actions: "admit" },
                ],
                "path-replaced": [
                  {
                    guard: "isInTurn",
                    target: "#sandbox.live",
                    reenter: true,
                    actions: { type: "reportRestart", params: reasonOf },
                  },
                  { target: "#sandbox.stopped", actions: { type: "reportRestart", params: reasonOf } },
                ],
              },
            },
          },
        },
      },
    },
  },
});
