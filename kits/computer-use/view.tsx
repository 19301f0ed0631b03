import { Monitor } from "lucide-react";
import type { Contribution } from "tau/kit";
import { commands, deferred, openPanel, panels, settingsPages, toolCards } from "tau/kit/view";
import type { ToolName } from "./tools.ts";

const PANEL = "computer";
const Card = deferred(() => import("./card.tsx"));

const VERBS: Record<ToolName, [string, string, string]> = {
  launch: ["Launch", "Launching", "Launched"],
  screenshot: ["Take a screenshot", "Taking a screenshot", "Took a screenshot"],
  windows: ["List the windows", "Listing the windows", "Listed the windows"],
  focus: ["Focus a window", "Focusing a window", "Focused a window"],
  click: ["Click at", "Clicking at", "Clicked at"],
  drag: ["Drag from", "Dragging from", "Dragged from"],
  type: ["Type", "Typing", "Typed"],
  press: ["Press", "Pressing", "Pressed"],
  scroll: ["Scroll at", "Scrolling at", "Scrolled at"],
};

export default [
  panels.of({
    id: PANEL,
    title: "Computer",
    icon: Monitor,
    stageButton: true,
    View: deferred(() => import("./panel.tsx")),
  }),
  commands.of({
    id: "computer.show",
    title: "Show the agent's screen",
    group: "Computer Use",
    icon: Monitor,
    slash: "computer",
    run: (workbench) => openPanel(workbench, PANEL),
  }),
  settingsPages.of({
    id: "computer-use",
    group: "agents",
    needs: "write",
    title: "Computer Use",
    icon: Monitor,
    keywords: "screen display desktop xvfb mouse keyboard",
    View: deferred(() => import("./page.tsx")),
  }),
  ...["computer_launch", "computer_screenshot"].map((tool) => toolCards.of({ tool, View: Card })),
  ...Object.entries(VERBS).map(([tool, verbs]) =>
    toolCards.of({
      tool: `computer_${tool}`,
      icon: Monitor,
      verbs,
      subject: ({ command, text, key, x, y }) =>
        command ?? text ?? key ?? (x === undefined ? undefined : [x, y].join(", ")),
    }),
  ),
] satisfies Contribution[];
