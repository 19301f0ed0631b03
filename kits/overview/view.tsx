import { LayoutGrid } from "lucide-react";
import type { Contribution } from "tau/kit";
import { commands, deferred, pages } from "tau/kit/view";

const page = { title: "Overview", icon: LayoutGrid };

export default [
  pages.of({ ...page, id: "overview", command: "overview.show", View: deferred(() => import("./page.tsx")) }),
  commands.of({
    ...page,
    id: "overview.show",
    needs: "read",
    title: "Show the overview of active threads",
    group: "Workbench",
    keys: ["alt+o"],
    run: ({ navigation }) => navigation.openPage("overview"),
  }),
] satisfies Contribution[];
