import { Activity } from "lucide-react";
import type { Contribution } from "tau/kit";
import { commands, deferred, openPanel, panels } from "tau/kit/view";

export default [
  panels.of({
    id: "signals",
    needs: "read",
    title: "Signals",
    icon: Activity,
    place: "drawer",
    View: deferred(() => import("./panel.tsx")),
  }),
  commands.of({
    id: "signals.show",
    needs: "read",
    title: "Show the signals",
    group: "Thread",
    icon: Activity,
    slash: "signals",
    available: ({ navigation }) => navigation.projectOnScreen !== undefined,
    run: (workbench) => openPanel(workbench, "signals"),
  }),
] satisfies Contribution[];
