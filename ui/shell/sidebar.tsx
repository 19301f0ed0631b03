import { type LucideIcon, PanelLeft, Search, Settings2, SquarePen, Trash2 } from "lucide-react";
import { memo, type ReactNode } from "react";
import { useWatched } from "../hooks.ts";
import { chordIn, useBindings, useHint } from "../keys/live-bindings.ts";
import { Button } from "../primitives/button.tsx";
import { Region } from "../primitives/region.tsx";
import { sidebarSections } from "../slots.ts";
import { useWorkbench } from "../workbench.ts";
import { Banners } from "./banners.tsx";
import { Mark } from "./mark.tsx";
import { PageLinks } from "./page-links.tsx";
import { usePhone, useTouch } from "./touch-pieces.ts";

const Sections = memo(() => <Region slot={sidebarSections} props={{}} />);

function CommandRow({ command, icon, children }: { command: string; icon: LucideIcon; children: string }): ReactNode {
  const { commands } = useWorkbench();
  return (
    <Button
      look="ghost"
      className="sidebar-command"
      needs={commands.find(command)?.needs ?? "write"}
      icon={icon}
      onClick={() => commands.run(command)}
    >
      <span className="grow">{children}</span>
      <kbd aria-hidden>{chordIn(useBindings(), command)}</kbd>
    </Button>
  );
}

function Head(): ReactNode {
  const { commands } = useWorkbench();
  return (
    <>
      <div className="sidebar-head hstack">
        <Mark />
        <strong className="grow">Tau</strong>
        <Button icon={PanelLeft} label="Hide the sidebar" onClick={() => commands.run("sidebar.toggle")} />
      </div>
      <CommandRow command="thread.new" icon={SquarePen}>
        New thread
      </CommandRow>
      <CommandRow command="palette.open" icon={Search}>
        Search
      </CommandRow>
    </>
  );
}

function Foot(): ReactNode {
  const { commands } = useWorkbench();
  const hint = useHint();
  return (
    <div className="sidebar-foot">
      <Button
        icon={Settings2}
        label="Settings"
        tooltip={hint("Settings", "settings.toggle")}
        onClick={() => commands.run("settings.toggle")}
      />
      <Button icon={Trash2} label="Trash" onClick={() => commands.run("threads.trash")} />
    </div>
  );
}

export function Sidebar({ open, children }: { open: boolean; children: ReactNode }): ReactNode {
  const workbench = useWorkbench();
  const touch = useTouch();
  const isHome = usePhone() !== undefined && open;
  const safe = useWatched(workbench.host, (info) => info.safe);
  return (
    <div
      className="sidebar"
      role={isHome ? "main" : "complementary"}
      aria-label={isHome ? undefined : "Sidebar"}
      data-keys="sidebarFocus"
      hidden={!open}
    >
      {touch ? <touch.ListHead /> : <Head />}
      {isHome && <Banners />}
      <PageLinks />
      <div className="sidebar-body vstack">
        {safe && (
          <p className="sidebar-note">
            <strong>Safe mode.</strong> All extensions are off, including the thread list. Use Search to open a thread.
          </p>
        )}
        <Sections />
      </div>
      {touch ? <touch.NewThreadButton /> : <Foot />}
      {children}
    </div>
  );
}
