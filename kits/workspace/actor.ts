import type { Clock } from "tau/kit";
import { type Actor, createActor, fromPromise } from "xstate";
import { worktreeSetupMachine } from "./machine.ts";

export type SetupEffects = Record<"runHook" | "copyFiles" | "runScript", (signal: AbortSignal) => Promise<void>>;

export function createSetupActor(effects: SetupEffects, clock?: Clock): Actor<typeof worktreeSetupMachine> {
  const machine = worktreeSetupMachine.provide({
    actors: {
      runHook: fromPromise(({ signal }) => effects.runHook(signal)),
      copyFiles: fromPromise(({ signal }) => effects.copyFiles(signal)),
      runScript: fromPromise(({ signal }) => effects.runScript(signal)),
    },
  });
  return createActor(machine, clock && { clock });
}
