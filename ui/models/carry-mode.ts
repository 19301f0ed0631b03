import { catalogIn } from "../../machines/client/models/catalogs.ts";
import { modelsOf } from "../../machines/protocol/models.ts";
import { DEFAULT_MODE } from "../../machines/protocol/prompt.ts";
import { composerOf } from "../composer/state.ts";
import { capitalized } from "../format.ts";
import { toast } from "../primitives/toasts.tsx";
import type { Workbench } from "../workbench.ts";

/** Gives a draft the mode of the prompt or thread that it comes from. If its runtime has no such mode, says so. */
export async function carryMode(workbench: Workbench, id: string, mode: string | undefined): Promise<void> {
  const { drafts, peer, catalogOf } = workbench;
  if (mode === undefined || mode === DEFAULT_MODE) return;
  drafts.change(id, { mode });
  const { runtime } = composerOf(workbench, id);
  const { modes } = catalogIn(catalogOf(runtime)) ?? (await peer.ask(modelsOf(runtime), "refresh", {}));
  if (modes.some((offered) => offered.id === mode) || drafts.of(id).mode !== mode) return;
  drafts.change(id, { mode: undefined });
  toast(`This agent has no ${capitalized(mode)} mode, so the prompt would run in its default mode.`, {
    level: "warning",
    sticky: true,
  });
}
