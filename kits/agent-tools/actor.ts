import { Statechart } from "tau/kit";
import type { Actor } from "xstate";
import type { KitHost } from "../common/host-api.ts";
import { agentToolsMachine } from "./machine.ts";

export type ToolsEffects = Statechart.EffectsOf<typeof agentToolsMachine>;
export type JobEffects = Omit<ToolsEffects, "survey">;

export function createToolsActor(effects: ToolsEffects, clock: KitHost["clock"]): Actor<typeof agentToolsMachine> {
  return Statechart.createActorWith(agentToolsMachine, effects, {
    clock,
    delays: { due: ({ context }) => Math.max(0, (context.survey?.dueAt ?? 0) - clock.now()) },
  });
}
