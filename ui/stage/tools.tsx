import { Shapes } from "lucide-react";
import type { ReactNode } from "react";
import { useSlot } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { Menu } from "../primitives/menu.tsx";
import { useWorkbench } from "../workbench.ts";
import { panels } from "./slots.ts";

/** In the tab strip, and in the thread's header while the stage is hidden. */
export function Tools(): ReactNode {
  const { stage } = useWorkbench();
  const offered = useSlot(panels);
  const others = offered
    .filter(({ stageButton }) => !stageButton)
    .map(({ id, title, icon, needs = "write" }) => ({
      label: title,
      icon,
      needs,
      run: () => stage.openPanel(id),
    }));
  return (
    <>
      {offered.map(
        ({ id, title, icon, stageButton, needs = "write" }) =>
          stageButton && (
            <Button key={id} icon={icon} label={title} needs={needs} onClick={() => stage.openPanel(id)} />
          ),
      )}
      {others.length > 0 && (
        <Menu align="end" entries={() => others}>
          <Button icon={Shapes} label="More tools" />
        </Menu>
      )}
    </>
  );
}
