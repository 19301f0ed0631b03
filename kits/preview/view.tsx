import { Globe, SquareDashedMousePointer } from "lucide-react";
import type { Contribution } from "tau/kit";
import { commands, contextKinds, deferred, panels, toolCards } from "tau/kit/view";
import { labels } from "./tool-labels.ts";

const Card = deferred(() => import("./card.tsx"));

export default [
  panels.of({
    id: "preview",
    title: "Preview",
    icon: Globe,
    stageButton: true,
    View: deferred(() => import("./panel.tsx")),
  }),
  commands.of({
    id: "preview.show",
    title: "Preview a page",
    group: "Preview",
    icon: Globe,
    slash: "preview",
    takesText: true,
    available: ({ navigation }) => navigation.projectOnScreen !== undefined,
    run: async (workbench, address) => (await import("./open.ts")).show(workbench, address),
  }),
  ...["preview_open", "preview_screenshot"].map((tool) => toolCards.of({ tool, View: Card })),
  contextKinds.of({ kind: "page-element", icon: SquareDashedMousePointer }),
  ...labels,
] satisfies Contribution[];
