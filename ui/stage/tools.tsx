import type { ReactNode } from "react";
import { useSlot } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import type { MenuEntry } from "../primitives/menu.tsx";
import { useWorkbench } from "../workbench.ts";
import { panels } from "./slots.ts";

/** A menu entry for every panel, starting with those that also have a button. */
export function useToolEntries(): MenuEntry[] {
  const { stage } = useWorkbench();
  return useSlot(panels)
    .toSorted((a, b) => Number(!a.stageButton) - Number(!b.stageButton))
    .map(({ id, title, icon, needs = "write" }) => ({ label: title, icon, needs, run: () => stage.openPanel(id) }));
}

/** The buttons that the thread's header has while the stage is hidden. */
export function ToolButtons(): ReactNode {
  const { stage } = useWorkbench();
  return useSlot(panels)
    .filter(({ stageButton }) => stageButton)
    .map(({ id, title, needs = "write" }) => (
      <Button key={id} look="ghost" needs={needs} onClick={() => stage.openPanel(id)}>
        {title}
      </Button>
    ));
}
