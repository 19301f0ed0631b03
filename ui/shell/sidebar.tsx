import { PanelLeft, Search, Settings2, SquarePen, Trash2, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { useSlot, useWatched } from "../hooks.ts";
import { Button, IconButton } from "../primitives/button.tsx";
import { Boundary } from "../primitives/feedback.tsx";
import { Menu } from "../primitives/menu.tsx";
import { sidebarSections } from "../slots.ts";
import { useWorkbench } from "../workbench.ts";
import { Mark } from "./mark.tsx";
import { preferenceMenu } from "./preference-menu.ts";
import { chordOf, runCommand } from "./run-command.ts";

function CommandRow({ command, icon, children }: { command: string; icon: LucideIcon; children: string }): ReactNode {
  const workbench = useWorkbench();
  return (
    <Button look="ghost" className="sidebar-command" icon={icon} onClick={() => runCommand(workbench, command)}>
      <span className="grow">{children}</span>
      <kbd aria-hidden>{chordOf(workbench, command)}</kbd>
    </Button>
  );
}

export function Sidebar({ open }: { open: boolean }): ReactNode {
  const workbench = useWorkbench();
  const sections = useSlot(sidebarSections);
  const safe = useWatched(workbench.host, (info) => info.safe);
  return (
    <aside className="sidebar" aria-label="Sidebar" hidden={!open}>
      <div className="sidebar-head">
        <Mark />
        <strong className="grow">Tau</strong>
        <IconButton icon={PanelLeft} label="Hide the sidebar" onClick={() => runCommand(workbench, "sidebar.toggle")} />
      </div>
      <CommandRow command="thread.new" icon={SquarePen}>
        New thread
      </CommandRow>
      <CommandRow command="threads.search" icon={Search}>
        Search
      </CommandRow>
      <div className="sidebar-body">
        {safe && (
          <p className="sidebar-note">
            <strong>Safe mode.</strong> Kits and Pi's extensions are off. Search reaches every thread.
          </p>
        )}
        {sections.map(({ id, View }) => (
          <Boundary key={id} name={id}>
            <View />
          </Boundary>
        ))}
      </div>
      <div className="sidebar-foot">
        <Menu
          side="top"
          entries={() => [preferenceMenu(workbench, "theme"), preferenceMenu(workbench, "transcriptDetail")]}
        >
          <IconButton icon={Settings2} label="Preferences" />
        </Menu>
        <IconButton icon={Trash2} label="Trash" onClick={() => runCommand(workbench, "threads.trash")} />
      </div>
    </aside>
  );
}
