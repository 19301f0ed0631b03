import { PREFERENCES } from "../../machines/client/device/preferences.ts";
import type { Detail } from "../../machines/client/transcript/rows.ts";
import type { MenuEntry } from "../primitives/menu-entry.ts";
import type { Workbench } from "../workbench.ts";

/** The levels of detail, as choices for one thread. */
export function detailEntries({ detailOverride, preferences }: Workbench, thread: string): MenuEntry[] {
  const { options } = PREFERENCES.transcriptDetail;
  const override = detailOverride.current;
  const now = override?.thread === thread ? override.detail : preferences.transcriptDetail.current;
  return (Object.keys(options) as Detail[]).map((detail) => ({
    label: options[detail],
    checked: detail === now,
    run: () => detailOverride.set({ thread, detail }),
  }));
}
