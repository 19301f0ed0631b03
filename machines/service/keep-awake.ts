import { setup } from "xstate";
import { action, resource } from "../effects.ts";
import { inPowerShell, SCRIPTS } from "../system/windows.ts";

export type KeepAwakeEvent = { type: "wanted" } | { type: "unwanted" } | { type: "lost"; reason: string };

/** Keeps the computer awake while that is wanted. If the system refuses, the next turn tries again. */
export const keepAwakeMachine = setup({
  types: { events: {} as KeepAwakeEvent },
  actions: { report: action<string>() },
  actors: { hold: resource() },
  // Without a grace time, a computer that is overdue for sleep would sleep between two queued turns.
  delays: { grace: 3000 },
}).createMachine({
  id: "keepAwake",
  initial: "free",
  states: {
    free: { on: { wanted: "holding" } },
    holding: {
      invoke: { src: "hold" },
      initial: "needed",
      states: {
        needed: {
          on: {
            unwanted: "lingering",
            lost: { target: "#keepAwake.refused", actions: { type: "report", params: ({ event }) => event.reason } },
          },
        },
        lingering: {
          after: { grace: "#keepAwake.free" },
          on: {
            wanted: "needed",
            lost: { target: "#keepAwake.free", actions: { type: "report", params: ({ event }) => event.reason } },
          },
        },
      },
    },
    refused: { on: { unwanted: "free" } },
  },
});

/** A program that holds off sleep until its input ends, and so no longer than the host lives. */
export function awakeCommand(platform: string, env: Record<string, string | undefined>): [string, ...string[]] {
  if (platform === "win32") return inPowerShell(env, SCRIPTS.stayAwake);
  if (platform === "darwin") return ["/usr/bin/caffeinate", "-i", "/bin/cat"];
  // Desktops suspend by their own idle timers, which heed only a lock on sleep itself.
  return ["systemd-inhibit", "--what=idle:sleep", "--mode=block", "--who=Tau", "--why=An agent is working", "cat"];
}
