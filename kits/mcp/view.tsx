import { Plug } from "lucide-react";
import type { Contribution } from "tau/kit";
import { commands, deferred, settingsPages, type Workbench } from "tau/kit/view";
import { chosenRuntime } from "./chosen-runtime.ts";

/** Opens the page for the runtime and project on screen. With text, such as `reconnect NAME`, the agent gets the command. */
function open(workbench: Workbench, text?: string): void {
  const { id, runtime, info } = workbench.composers.onScreen;
  if (text !== undefined)
    return void workbench.composers.sendPrompt(id, { text: `/mcp ${text}`, steer: info?.phase !== undefined });
  chosenRuntime.set(runtime);
  workbench.settingsRoute.set({ page: "mcp", project: workbench.navigation.projectOnScreen });
}

export default [
  settingsPages.of({
    id: "mcp",
    group: "agents",
    order: -10,
    title: "MCP and skills",
    icon: Plug,
    keywords: "Model Context Protocol servers tools connectors sign in",
    scope: "both",
    trustRow: "last",
    needs: "write",
    View: deferred(() => import("./page.tsx")),
  }),
  commands.of({
    id: "mcp.open",
    title: "Manage MCP servers and skills",
    icon: Plug,
    slash: "mcp",
    takesText: true,
    run: open,
  }),
] satisfies Contribution[];
