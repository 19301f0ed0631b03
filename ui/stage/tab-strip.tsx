import { ChevronDown, Maximize2, MessageSquare, Minimize2, PanelLeft, Plus, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { layoutOf, type StageSnapshot } from "../../machines/client/stage/machine.ts";
import type { Tab } from "../../machines/client/stage/tabs.ts";
import { useStore } from "../hooks.ts";
import { useHint } from "../keys/live-bindings.ts";
import { Button } from "../primitives/button.tsx";
import { Menu, type MenuEntry } from "../primitives/menu.tsx";
import { Region } from "../primitives/region.tsx";
import { useWorkbench, type Workbench } from "../workbench.ts";
import { stageBar, type StageOwner } from "./slots.ts";
import { useToolEntries } from "./tools.tsx";
import type { TabLabel } from "./use-tab-labels.tsx";

function menuOf({ stage }: Workbench, tabs: readonly Tab[], { id, preview, target }: Tab): MenuEntry[] {
  const close = (scope: "this" | "others" | "right") => () => stage.send({ type: "close", id, scope });
  return [
    { label: "Close", run: close("this") },
    { label: "Close others", disabled: tabs.length === 1, run: close("others") },
    { label: "Close to the right", disabled: tabs.at(-1)?.id === id, run: close("right") },
    "separator",
    { label: preview ? "Pin" : "Unpin", run: () => stage.send({ type: "pin", id, pinned: preview }) },
    ...(target.kind === "panel"
      ? [{ label: "Move to the bottom panel", run: () => stage.moveToDrawer(target.panel) }]
      : []),
  ];
}

function TabButton({ tab, stage, face }: { tab: Tab; stage: StageSnapshot; face: TabLabel }): ReactNode {
  const workbench = useWorkbench();
  const { id } = tab;
  const { tabs, active, dirty } = stage.context;
  const close = (): void => workbench.stage.send({ type: "close", id });
  return (
    <Menu on="context" entries={() => menuOf(workbench, tabs, tab)}>
      <div
        className="tab hstack"
        role="tab"
        data-tab={id}
        aria-selected={id === active}
        aria-description={tab.preview ? "Preview" : undefined}
        tabIndex={id === active ? 0 : -1}
        data-preview={tab.preview || undefined}
        data-tooltip={face.tooltip}
        onClick={() => workbench.stage.send({ type: "activate", id })}
        onDoubleClick={() => workbench.stage.send({ type: "pin", id, pinned: true })}
        onMouseDown={(event) => event.button === 1 && event.preventDefault()}
        onAuxClick={({ button }) => button === 1 && close()}
      >
        <face.icon />
        <span className="cut">{face.title}</span>
        {face.badge}
        {dirty.includes(id) && <span className="tab-unsaved" role="img" aria-label="unsaved" />}
        {/* For the pointer. A tab holds no controls of its own, and Delete closes it. */}
        <span
          className="tab-close"
          aria-hidden
          onMouseDown={(event) => event.preventDefault()}
          onClick={(event) => {
            event.stopPropagation();
            close();
          }}
        >
          <X />
        </span>
      </div>
    </Menu>
  );
}

interface TabStripProps {
  stage: StageSnapshot;
  owner: StageOwner;
  labelOf: (tab: Tab) => TabLabel;
  /** The chat is not beside it. */
  alone: boolean;
}

export function TabStrip({ stage, owner, labelOf, alone }: TabStripProps): ReactNode {
  const workbench = useWorkbench();
  const hint = useHint();
  const tools = useToolEntries();
  const sidebarOpen = useStore(workbench.sidebarOpen);
  const isSheet = useStore(workbench.form) === "phone";
  const { tabs, active = "" } = stage.context;
  const list = useRef<HTMLDivElement>(null);
  const [overflows, setOverflows] = useState(false);
  useEffect(() => {
    const element = list.current;
    if (!element) return undefined;
    const selected = element.querySelector<HTMLElement>("[aria-selected=true]");
    if (element.contains(document.activeElement)) selected?.focus();
    const observer = new ResizeObserver(() => {
      setOverflows(element.scrollWidth > element.clientWidth);
      selected?.scrollIntoView({ inline: "nearest", block: "nearest" });
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, [tabs, active]);

  const onKeyDown = (event: KeyboardEvent): void => {
    const show = (tab?: Tab): unknown => tab && workbench.stage.send({ type: "activate", id: tab.id });
    const { tab: id = active } = (event.target as HTMLElement).dataset;
    const act = {
      ArrowLeft: () => workbench.stage.stepThroughTabs(-1),
      ArrowRight: () => workbench.stage.stepThroughTabs(1),
      Home: () => show(tabs[0]),
      End: () => show(tabs.at(-1)),
      Enter: () => workbench.stage.send({ type: "pin", id, pinned: true }),
      Delete: () => workbench.stage.send({ type: "close", id }),
    }[event.key];
    // A tab's menu is drawn elsewhere, but its keys bubble here.
    if (!act || event.altKey || event.metaKey || !event.currentTarget.contains(event.target as Node)) return;
    event.preventDefault();
    act();
  };
  const everyTab = (): MenuEntry[] =>
    tabs.map((tab) => {
      const { title, icon, tooltip = title } = labelOf(tab);
      return {
        label: tooltip,
        icon,
        checked: tab.id === active,
        run: () => workbench.stage.send({ type: "activate", id: tab.id }),
      };
    });
  const maximized = layoutOf(stage) === "maximized";
  const centre = maximized
    ? { icon: Minimize2, label: "Restore the side panel" }
    : { icon: Maximize2, label: "Maximize the side panel" };

  return (
    <>
      {alone && !isSheet && !sidebarOpen && (
        <Button icon={PanelLeft} label="Show the sidebar" onClick={() => workbench.commands.run("sidebar.toggle")} />
      )}
      <div ref={list} className="tabs" role="tablist" aria-label="Tabs" onKeyDown={onKeyDown}>
        {tabs.map((tab) => (
          <TabButton key={tab.id} tab={tab} stage={stage} face={labelOf(tab)} />
        ))}
      </div>
      {overflows && (
        <Menu align="end" entries={everyTab}>
          <Button icon={ChevronDown} label="All tabs" />
        </Menu>
      )}
      {!isSheet && (
        <Menu align="end" entries={() => tools}>
          <Button icon={Plus} label="New tab" />
        </Menu>
      )}
      <Region slot={stageBar} props={owner} />
      {alone && (isSheet || !maximized) ? (
        <Button icon={MessageSquare} label="Show chat" onClick={() => workbench.stage.send({ type: "show-chat" })} />
      ) : (
        <Button
          {...centre}
          tooltip={hint(centre.label, "stage.maximize")}
          onClick={() => workbench.commands.run("stage.maximize")}
        />
      )}
    </>
  );
}
