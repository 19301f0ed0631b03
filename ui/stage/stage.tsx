import { CircleSlash, PanelRight, X } from "lucide-react";
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { StageSnapshot } from "../../machines/client/stage/machine.ts";
import { type Tab, tabIdOf } from "../../machines/client/stage/tabs.ts";
import { useSlot, useStore } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { Dialog } from "../primitives/dialog.tsx";
import { Boundary, Empty } from "../primitives/feedback.tsx";
import { Needs } from "../primitives/needs.tsx";
import { FolderTabs } from "../threads/folder-choice.tsx";
import { useAddedFolder } from "../threads/use-thread-watch.ts";
import { useWorkbench } from "../workbench.ts";
import { FileTab } from "./file-tab.tsx";
import { type Panel, panels, type StageOwner, tabKinds } from "./slots.ts";
import "./stage.css";
import { TabStrip } from "./tab-strip.tsx";
import { ThreadTab } from "./thread-tab.tsx";
import { PaneInFront } from "./use-in-sight.ts";
import { type TabLabel, useTabLabels } from "./use-tab-labels.tsx";
import { useWorkRevision } from "./use-work-revision.ts";

interface ContentProps {
  tab: Tab;
  owner: StageOwner;
  revision: number;
}

function PanelInFolder({ View, owner }: Pick<Panel, "View"> & { owner: StageOwner }): ReactNode {
  const added = useAddedFolder(owner.thread);
  return (
    <>
      <FolderTabs thread={owner.thread} />
      <View key={added} thread={owner.thread} cwd={added ?? owner.cwd} />
    </>
  );
}

function Content({ tab, owner, revision }: ContentProps): ReactNode {
  const { stages } = useWorkbench();
  const [offered, kinds] = [useSlot(panels), useSlot(tabKinds)];
  const { target } = tab;
  if (target.kind === "file")
    return (
      <Needs access="write">
        <FileTab tab={{ ...tab, target }} owner={owner} revision={revision} />
      </Needs>
    );
  if (target.kind === "thread") return <ThreadTab thread={target.thread} />;
  const panel = target.kind === "panel" && offered.find(({ id }) => id === target.panel);
  if (panel)
    return (
      <Needs access={panel.needs ?? "write"}>
        {panel.perFolder ? <PanelInFolder View={panel.View} owner={owner} /> : <panel.View {...owner} />}
      </Needs>
    );
  const kind = target.kind === "extension" && kinds.find((found) => found.kind === target.tabKind);
  if (kind)
    return (
      <Needs access={kind.needs ?? "read"}>
        <kind.View {...owner} params={target.params} handle={stages.of(owner.thread).handleOf(tab.id)} />
      </Needs>
    );
  return (
    <Empty icon={CircleSlash} title="This tab's extension is turned off">
      Turn it on under Settings → Extensions to see this tab again.
    </Empty>
  );
}

/** Content marks its first control with `data-takes-focus`. One that is still loading gets the focus as it arrives. */
function focusInside(body: HTMLElement): void {
  const focus = (): void => (body.querySelector<HTMLElement>("[data-takes-focus]") ?? body).focus();
  focus();
  if (document.activeElement !== body) return;
  const observer = new MutationObserver(focus);
  observer.observe(body, { childList: true, subtree: true });
  body.addEventListener("blur", () => observer.disconnect(), { once: true });
}

interface PaneProps extends ContentProps {
  face: TabLabel;
  place: "front" | "behind" | "drawer";
  /** The chat is covered, so this is the page's main part. */
  alone: boolean;
  divider: ReactNode;
}

/** Every pane is a child of the centre's grid. Moving one changes its cell, so it keeps its state, scroll and focus. */
function Pane({ face, place, alone, divider, ...content }: PaneProps): ReactNode {
  const workbench = useWorkbench();
  const body = useRef<HTMLDivElement>(null);
  const { id, target } = content.tab;
  const wanted = useStore(workbench.focusRequest, (asked) => asked === id) && place !== "behind";
  useEffect(() => {
    if (!wanted) return;
    workbench.focusRequest.set(undefined);
    if (body.current && !body.current.contains(document.activeElement)) focusInside(body.current);
  }, [wanted, workbench]);
  // A tab's content is created when it is first shown.
  const [seen, setSeen] = useState(false);
  if (!seen && place !== "behind") setSeen(true);
  if (!seen) return null;

  const inDrawer = place === "drawer" && target.kind === "panel";
  return (
    <section
      className="pane vstack"
      aria-label={inDrawer ? "Bottom panel" : `${face.title} tab`}
      role={alone && place === "front" ? "main" : undefined}
      data-place={place}
      data-keys={inDrawer ? "drawerFocus" : "stageFocus"}
      inert={place === "behind"}
    >
      {inDrawer && divider}
      {inDrawer && (
        <div className="document-head">
          <face.icon />
          <h2 className="cut">{face.title}</h2>
          <span className="grow">{face.badge}</span>
          <Button icon={PanelRight} label="Move to the side panel" onClick={() => workbench.stage.openTab(target)} />
          <Button icon={X} label="Close the bottom panel" onClick={() => workbench.stage.closePanel(target.panel)} />
        </div>
      )}
      <div
        ref={body}
        className="pane-body vstack"
        role={inDrawer ? "group" : "tabpanel"}
        aria-label={face.title}
        tabIndex={-1}
      >
        <Boundary name={face.title}>
          <PaneInFront value={place !== "behind"}>
            <Content {...content} />
          </PaneInFront>
        </Boundary>
      </div>
    </section>
  );
}

export interface StageProps {
  stage: StageSnapshot;
  owner: StageOwner;
  shows: "chat" | "both" | "stage";
  chatDivider: ReactNode;
  drawerDivider: ReactNode;
}

export default function Stage({ stage, owner, shows, chatDivider, drawerDivider }: StageProps): ReactNode {
  const workbench = useWorkbench();
  const { tabs, active, drawer, dirty, closing } = stage.context;
  const revision = useWorkRevision(owner.thread);
  const labelOf = useTabLabels(tabs, owner, revision);
  const target = drawer === undefined ? undefined : ({ kind: "panel", panel: drawer } as const);
  const inDrawer = target && { id: tabIdOf(target), target, preview: false, requests: 0 };
  // The order never changes, since moving an element resets its scroll position.
  const panes = [...(shows === "chat" ? [] : tabs), ...(inDrawer ? [inDrawer] : [])].toSorted((a, b) =>
    a.id < b.id ? -1 : 1,
  );
  const unsaved = tabs.filter(({ id }) => closing.includes(id) && dirty.includes(id)).map((tab) => labelOf(tab).title);

  // The focus moves to the active tab when the focused one is hidden or closed.
  useLayoutEffect(() => {
    const focused = document.activeElement;
    if (shows !== "chat" && (focused === document.body || focused?.closest("[inert]")))
      workbench.focusRequest.set(active);
  }, [workbench, active, shows, tabs.length]);

  return (
    <>
      {shows !== "chat" && (
        <section className="stage-strip hstack" aria-label="Side panel" data-keys="stageFocus">
          {shows === "both" ? chatDivider : <h1 className="for-readers">Side panel</h1>}
          <TabStrip stage={stage} owner={owner} labelOf={labelOf} alone={shows === "stage"} />
        </section>
      )}
      {shows !== "chat" && tabs.length === 0 && (
        <section
          className="pane vstack"
          aria-label="Empty side panel"
          role={shows === "stage" ? "main" : undefined}
          data-place="front"
        >
          <Empty icon={PanelRight} title="Nothing is open">
            Files, tools and other threads open here, beside the chat.
          </Empty>
        </section>
      )}
      {panes.map((tab) => (
        <Pane
          key={tab.id}
          tab={tab}
          owner={owner}
          revision={revision}
          face={labelOf(tab)}
          alone={shows === "stage"}
          divider={drawerDivider}
          place={tab === inDrawer ? (shows === "stage" ? "behind" : "drawer") : tab.id === active ? "front" : "behind"}
        />
      ))}
      {stage.matches({ tabs: "asking" }) && (
        <Dialog
          title="Close without saving?"
          verb="Close and discard"
          confirm={() => workbench.stage.send({ type: "discard" })}
          onDismiss={() => workbench.stage.send({ type: "keep" })}
        >
          You have unsaved changes in {new Intl.ListFormat("en").format(unsaved)}.
        </Dialog>
      )}
    </>
  );
}
