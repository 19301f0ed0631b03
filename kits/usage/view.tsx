import { ChartColumn } from "lucide-react";
import type { Contribution } from "tau/kit";
import { commands, deferred, settingsPages } from "tau/kit/view";

export default [
  settingsPages.of({
    id: "usage",
    group: "agents",
    order: 20,
    forReaders: true,
    title: "Usage",
    icon: ChartColumn,
    mainOnPhone: true,
    keywords: "cost tokens spending quota limits",
    View: deferred(() => import("./page.tsx")),
  }),
  commands.of({
    id: "usage.show",
    needs: "read",
    title: "Show usage",
    group: "Workbench",
    icon: ChartColumn,
    slash: "usage",
    inSettings: true,
    run: ({ navigation }) => navigation.openSettings("usage"),
  }),
] satisfies Contribution[];
