import { Plug } from "lucide-react";
import type { Contribution } from "tau/kit";
import { commands, deferred, settingsPages, type Workbench } from "tau/kit/view";
import { chosenRuntime } from "./chosen-runtime.ts";

/** Opens the page for the runtime and the project of the thread on screen. */
function open(workbench: Workbench): void {
  chosenRuntime.set(workbench.composers.onScreen.runtime);
  workbench.settingsRoute.set({ page: "mcp", project: workbench.navigation.projectOnScreen });
}

export default [
  settingsPages.of({
    id: "mcp",
    title: "MCP and skills",
    icon: Plug,
    keywords: "Model Context Protocol servers tools connectors sign in",
    scope: "both",
    needs: "write",
    View: deferred(() => import("./page.tsx")),
  }),
  commands.of({ id: "mcp.open", title: "Manage MCP servers and skills", icon: Plug, slash: "mcp", run: open }),
] satisfies Contribution[];
