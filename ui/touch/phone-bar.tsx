import { ChevronLeft, Ellipsis, ListCollapse, PanelRight, Search, TextSearch } from "lucide-react";
import type { ReactNode } from "react";
import { useSlot } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { Menu, type MenuEntry } from "../primitives/menu.tsx";
import { openPanel } from "../stage/actions.ts";
import { type Panel, panels } from "../stage/slots.ts";
import { detailEntries } from "../transcript/detail-entries.ts";
import { useWorkbench } from "../workbench.ts";

const GLYPHS = 2;

/** Panels with their own button come first, and among them those that open in the drawer. */
const rankOf = ({ stageButton, place }: Panel): number => (stageButton ? (place === "drawer" ? 2 : 1) : 0);

export function BackButton(): ReactNode {
  const { navigation } = useWorkbench();
  return <Button className="back" icon={ChevronLeft} label="Back" onClick={() => navigation.showList()} />;
}

/** The first panels by their glyphs. The others, and what a wider header has buttons for, are under More. */
export function PhoneTools({ thread, hasStage }: { thread?: string; hasStage: boolean }): ReactNode {
  const workbench = useWorkbench();
  const offered = useSlot(panels)
    .filter(() => hasStage)
    .toSorted((a, b) => rankOf(b) - rankOf(a));
  const more = (): MenuEntry[] => {
    const tools = offered.slice(GLYPHS).map(({ id, title, icon, needs = "write" }) => ({
      label: title,
      icon,
      needs,
      run: () => openPanel(workbench, id),
    }));
    if (workbench.stage.snapshot.context.tabs.length > 0)
      tools.push({ label: "Open tabs", icon: PanelRight, needs: "read", run: () => workbench.stage.show() });
    return [
      ...tools,
      ...(tools.length > 0 ? ["separator" as const] : []),
      ...(thread === undefined
        ? []
        : [
            { label: "Find in thread", icon: TextSearch, run: () => workbench.commands.run("transcript.find") },
            { label: "Transcript detail", icon: ListCollapse, entries: detailEntries(workbench, thread) },
          ]),
      { label: "Search and commands", icon: Search, run: () => workbench.commands.run("palette.open") },
    ];
  };
  return (
    <>
      {offered.slice(0, GLYPHS).map(({ id, title, icon, needs = "write" }) => (
        <Button key={id} icon={icon} label={title} needs={needs} onClick={() => openPanel(workbench, id)} />
      ))}
      <Menu align="end" entries={more}>
        <Button icon={Ellipsis} label="More tools" />
      </Menu>
    </>
  );
}
