import { Columns2, Maximize2, PanelBottom, PanelRight, Pin, X } from "lucide-react";
import { layoutOf } from "../../machines/client/stage/machine.ts";
import type { CloseScope } from "../../machines/client/stage/tabs.ts";
import { focusComposer } from "../composer/field.ts";
import type { Command } from "../slots.ts";
import type { Workbench } from "../workbench.ts";

/** Where only one of the two fits, a stage that is open may still be behind the chat. */
const isInView = (): boolean => document.querySelector(".centre:not([data-shows=chat])") !== null;
const showsTab = ({ stage }: Workbench): boolean => isInView() && stage.activeTab !== undefined;
const drawerOf = ({ stage }: Workbench): string | undefined => stage.snapshot.context.drawer;

const closing =
  (scope: CloseScope) =>
  ({ stage }: Workbench) =>
    stage.send({ type: "close", id: stage.activeTab?.id ?? "", scope });

function movePanel(workbench: Workbench): void {
  const { target } = workbench.stage.activeTab ?? {};
  const panel = drawerOf(workbench);
  if (target?.kind === "panel" && isInView()) workbench.stage.moveToDrawer(target.panel);
  else if (panel !== undefined) workbench.stage.openTab({ kind: "panel", panel });
}

export const STAGE_COMMANDS: readonly Omit<Command, "group">[] = [
  {
    id: "stage.toggle",
    title: "Show or hide the side panel",
    icon: PanelRight,
    keys: ["mod+alt+b"],
    run: ({ stage }) => (isInView() ? stage.send({ type: "hide" }) : stage.show()),
  },
  {
    id: "stage.maximize",
    title: "Maximize or restore the side panel",
    icon: Maximize2,
    keys: ["mod+alt+shift+b"],
    run({ stage }) {
      if (layoutOf(stage.snapshot) === "maximized") return stage.send({ type: "show-chat" });
      stage.show();
      stage.send({ type: "maximize" });
    },
  },
  {
    id: "stage.focus",
    title: "Switch focus between the chat and the side panel",
    icon: Columns2,
    keys: ["mod+\\"],
    run({ stage }) {
      if (!document.activeElement?.closest("[data-keys~=stageFocus], [data-keys~=drawerFocus]")) return stage.show();
      stage.focus(undefined);
      stage.send({ type: "show-chat" });
      focusComposer();
    },
  },
  {
    id: "tab.close",
    title: "Close the tab",
    icon: X,
    keys: ["mod+w", "alt+w"],
    available: showsTab,
    run: closing("this"),
  },
  {
    id: "tab.dismiss",
    title: "Close the focused tab",
    keys: ["escape"],
    when: "stageFocus && !editableFocus",
    unlisted: true,
    run: closing("this"),
  },
  { id: "tab.closeOthers", title: "Close the other tabs", available: showsTab, run: closing("others") },
  { id: "tab.closeRight", title: "Close the tabs to the right", available: showsTab, run: closing("right") },
  {
    id: "tab.pin",
    title: "Pin or unpin the tab",
    icon: Pin,
    available: showsTab,
    run({ stage }) {
      const tab = stage.activeTab;
      if (tab) stage.send({ type: "pin", id: tab.id, pinned: tab.preview });
    },
  },
  {
    id: "tab.next",
    title: "Next tab",
    keys: ["ctrl+tab", "alt+pagedown"],
    available: showsTab,
    run: ({ stage }) => stage.stepThroughTabs(1),
  },
  {
    id: "tab.previous",
    title: "Previous tab",
    keys: ["ctrl+shift+tab", "alt+pageup"],
    available: showsTab,
    run: ({ stage }) => stage.stepThroughTabs(-1),
  },
  {
    id: "panel.move",
    title: "Move the panel to the side or the bottom",
    icon: PanelBottom,
    available: (workbench) =>
      (isInView() && workbench.stage.activeTab?.target.kind === "panel") || drawerOf(workbench) !== undefined,
    run: movePanel,
  },
  {
    id: "drawer.close",
    title: "Close the bottom panel",
    available: (workbench) => drawerOf(workbench) !== undefined,
    run: (workbench) => workbench.stage.closePanel(drawerOf(workbench) ?? ""),
  },
];
