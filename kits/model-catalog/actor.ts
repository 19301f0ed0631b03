import { Statechart } from "tau/kit";
import type { Actor } from "xstate";
import type { KitHost } from "../common/host-api.ts";
import { dueIn, modelCatalogMachine } from "./machine.ts";

export type CatalogEffects = Statechart.EffectsOf<typeof modelCatalogMachine>;

export function createCatalogActor(
  effects: CatalogEffects,
  clock: KitHost["clock"],
): Actor<typeof modelCatalogMachine> {
  return Statechart.createActorWith(modelCatalogMachine, effects, {
    clock,
    delays: { due: ({ context }) => dueIn(context.memory, clock.now()) },
  });
}
