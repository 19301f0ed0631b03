import { type Clock, createActorWith, type EffectsOf } from "tau/kit";
import type { Actor } from "xstate";
import { dueIn, modelCatalogMachine } from "./machine.ts";

export type CatalogEffects = EffectsOf<typeof modelCatalogMachine>;

export function createCatalogActor(effects: CatalogEffects, clock: Clock): Actor<typeof modelCatalogMachine> {
  return createActorWith(modelCatalogMachine, effects, {
    clock,
    delays: { due: ({ context }) => dueIn(context.memory, clock.now()) },
  });
}
