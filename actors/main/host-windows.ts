import { createActorWith } from "../../machines/effects.ts";
import { Windows } from "../host/platform/windows.ts";
import type { HostDependencies } from "../host/thread/dependencies.ts";
import type { StatePaths } from "../system/state-folder.ts";

export function startWindows({ clock, inspect }: HostDependencies, copy: { paths: StatePaths; cli: string }): Windows {
  const act = async (verb: "start" | "stop"): Promise<void> =>
    new (await import("../service/service.ts")).Service(copy).actOnWindow(verb);
  return new Windows(async () => {
    const { unseenWindowMachine } = await import("../../machines/window/unseen-window.ts");
    const actor = createActorWith(
      unseenWindowMachine,
      { start: () => act("start"), stop: () => act("stop") },
      { clock },
    );
    inspect("unseen-window", actor);
    return actor.start();
  });
}
