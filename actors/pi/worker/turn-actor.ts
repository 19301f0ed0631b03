import { type Actor, createActor } from "xstate";
import { piTurnMachine } from "../../../machines/pi/turn.ts";
import type { DeliveredPrompt } from "../../../machines/protocol/runtime.ts";

export interface PiTurnEffects {
  callPi(prompt: DeliveredPrompt): void;
  abort(): void;
  reportStarted(turn: string): void;
  reportEnded(turn: string, stopped: boolean): void;
}

export function createPiTurnActor(effects: PiTurnEffects): Actor<typeof piTurnMachine> {
  const machine = piTurnMachine.provide({
    actions: {
      callPi: (_, { prompt }) => effects.callPi(prompt),
      abort: () => effects.abort(),
      reportStarted: (_, { turn }) => effects.reportStarted(turn),
      reportEnded: (_, { turn, stopped }) => effects.reportEnded(turn, stopped),
    },
  });
  return createActor(machine);
}
