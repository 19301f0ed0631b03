// An extension cannot see Pi's models while it loads, and no hook of Pi's comes between that and the choice of one.
import type { AgentSessionServices, EventBus, ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../../machines/protocol/refusal.ts";
import type { PiPart } from "../../kit/pi-api.ts";

const CHANNEL = "tau:model-changes";

type ModelChange = Parameters<Parameters<PiPart>[1]["changeModels"]>[0];
type Offered = { kit: string; change: ModelChange }[];

export function offerModelChange(api: ExtensionAPI, kit: string, change: ModelChange): void {
  api.events.on(CHANNEL, (offered) => void (offered as Offered).push({ kit, change }));
}

export async function applyModelChanges(bus: EventBus, services: AgentSessionServices): Promise<void> {
  const offered: Offered = [];
  bus.emit(CHANNEL, offered);
  for (const { kit, change } of offered) {
    try {
      await change(services);
    } catch (error) {
      const message = `The extension ${kit} could not change Pi's models: ${messageOf(error)}`;
      services.diagnostics.push({ type: "warning", message });
    }
  }
  if (offered.length > 0) await services.modelRuntime.refresh({ allowNetwork: false });
}
