import { type Actor, createActor, fromCallback } from "xstate";
import { type BufferInput, bufferMachine, type Write, type WriteEvent } from "./machine.ts";

export type BufferActor = Actor<typeof bufferMachine>;

export interface BufferEffects {
  write(report: (event: WriteEvent) => void, write: Write): void;
}

export function createBufferActor(effects: BufferEffects, input: BufferInput): BufferActor {
  const machine = bufferMachine.provide({
    actors: { write: fromCallback(({ sendBack, input: write }) => effects.write(sendBack, write)) },
  });
  return createActor(machine, { input });
}
