import { messageOf, Statechart } from "tau/kit";
import { assign, setup } from "xstate";

/** Time for a server to close its connections and files. */
export const GRACE_MS = 3000;

/** Everything that is needed to start the process. */
export interface Launch {
  readonly script: string;
  /** The shell that the script was written for, unless that is `sh`. */
  readonly shell?: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** The port that it is told to use, if it is told one. */
  readonly port?: number;
  /** A program that runs its arguments inside a sandbox. */
  readonly wrapper?: string;
}

interface Context {
  readonly launch?: Launch;
  /** How the last run has ended, unless it was told to. */
  readonly ending?: { readonly text: string; readonly failed: boolean };
}

export type ServerEvent =
  | { type: "start" | "restart" | "stop" }
  /** The host is stopping. Unlike after `stop`, the next host starts the server again. */
  | { type: "shut-down" }
  | { type: "began-listening" }
  /** Nothing of the run is left, or its command has failed. */
  | { type: "exited"; text: string; failed: boolean };

export const serverMachine = setup({
  types: { context: {} as Context, events: {} as ServerEvent },
  actions: {
    terminate: Statechart.action(),
    kill: Statechart.action(),
    /** Stores that the next host should start it again. */
    remember: Statechart.action(),
    forget: Statechart.action(),
  },
  actors: { prepare: Statechart.task<undefined, Launch>(), process: Statechart.resource<Launch>() },
  delays: { grace: GRACE_MS },
}).createMachine({
  id: "server",
  context: {},
  initial: "stopped",
  states: {
    stopped: {
      description: "No process runs.",
      on: { start: "preparing", restart: "preparing", stop: { actions: "forget" } },
    },
    preparing: {
      description: "Reading its script, its folder's environment and its port.",
      entry: assign({ ending: undefined }),
      invoke: {
        src: "prepare",
        onDone: { target: "alive", actions: assign({ launch: ({ event }) => event.output }) },
        onError: {
          target: "stopped",
          actions: [assign({ ending: ({ event }) => ({ text: messageOf(event.error), failed: true }) }), "forget"],
        },
      },
      on: { stop: { target: "stopped", actions: "forget" }, "shut-down": "stopped" },
    },
    alive: {
      invoke: { src: "process", input: ({ context }) => Statechart.required(context.launch) },
      initial: "running",
      states: {
        running: {
          initial: "started",
          on: {
            stop: { target: "ending.next.stop", actions: "forget" },
            restart: "ending.next.restart",
            "shut-down": "ending.next.stop",
            exited: {
              target: "#server.stopped",
              actions: [assign({ ending: ({ event: { text, failed } }) => ({ text, failed }) }), "forget"],
            },
          },
          states: {
            started: { description: "It runs, and has not opened a port yet.", on: { "began-listening": "listening" } },
            listening: { entry: "remember" },
          },
        },
        /** The next run waits for this one's end, since it needs the same port. */
        ending: {
          entry: "terminate",
          type: "parallel",
          states: {
            process: {
              initial: "asked",
              states: { asked: { after: { grace: "killed" } }, killed: { entry: "kill" } },
            },
            next: {
              initial: "stop",
              states: {
                stop: { on: { start: "restart", restart: "restart", exited: "#server.stopped" } },
                restart: {
                  on: { stop: { target: "stop", actions: "forget" }, "shut-down": "stop", exited: "#server.preparing" },
                },
              },
            },
          },
        },
      },
    },
  },
});
