import { ArchiveRestore } from "lucide-react";
import type { Contribution } from "tau/kit";
import { commands, deferred, settingsPages } from "tau/kit/view";

export default [
  settingsPages.of({
    id: "recovery",
    group: "workbench",
    within: "workspace",
    order: 20,
    summary: "Restore files that Tau deleted or overwrote for you in the last 30 days.",
    title: "Recovery",
    icon: ArchiveRestore,
    needs: "write",
    keywords: "restore deleted overwritten files undo backup",
    View: deferred(() => import("./page.tsx")),
  }),
  commands.of({
    id: "recovery.show",
    title: "Restore deleted or overwritten files…",
    group: "Workbench",
    icon: ArchiveRestore,
    inSettings: true,
    run: ({ navigation }) => navigation.openSettings("recovery"),
  }),
] satisfies Contribution[];
