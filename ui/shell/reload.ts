import { host } from "../../machines/protocol/host.ts";
import { forgetCommands } from "../composer/commands.ts";
import { toast } from "../primitives/toasts.tsx";
import type { Workbench } from "../workbench.ts";

export async function reload(workbench: Workbench): Promise<void> {
  const { peer, platform, whereabouts } = workbench;
  const slow = setTimeout(() => toast("Building Tau…"), 1500);
  const {
    running,
    page,
    host: restarts,
    window,
  } = await workbench.asOneCommand(() => peer.ask(host, "reload", {})).finally(() => clearTimeout(slow));
  forgetCommands();
  if (window && platform.desktop && whereabouts.machine === undefined) return workbench.commands.run("window.relaunch");
  if (page) return location.reload();
  const threads = running === 1 ? "The running thread reloads" : `${running} running threads reload`;
  const later = restarts
    ? " Tau restarts as soon as no agent is working."
    : running > 0
      ? ` ${threads} after the current turn.`
      : "";
  toast(`Settings, models, extensions and skills were reloaded.${later}`);
}
