import { Server } from "lucide-react";
import type { ReactNode } from "react";
import type { Contribution } from "tau/kit";
import { commands, contextKinds, deferred, panels, titleBar, toolCards, useStore } from "tau/kit/view";
import { abovePreview } from "../preview/api.ts";
import { rowFacts } from "../thread-rail/protocol.ts";
import { PANEL, shared } from "./state.ts";
import { foremost, RowMark } from "./status.tsx";

const VERBS: Record<string, [string, string, string]> = {
  start: ["Start", "Starting", "Started"],
  restart: ["Restart", "Restarting", "Restarted"],
  stop: ["Stop a server", "Stopping a server", "Stopped a server"],
  status: ["Check the servers", "Checking the servers", "Checked the servers"],
};

function RowFact({ thread }: { thread: string }): ReactNode {
  const info = useStore(shared.current.all, (all) => foremost(all.filter((other) => other.thread === thread)));
  return info && <RowMark info={info} />;
}

export default [
  shared.effect,
  titleBar.of({ id: "Scripts", needs: "write", View: deferred(() => import("./header.tsx")) }),
  rowFacts.of({ id: "Servers", View: RowFact }),
  panels.of({ id: PANEL, title: "Servers", icon: Server, narrow: true, View: deferred(() => import("./panel.tsx")) }),
  abovePreview.of({ id: "Servers", View: deferred(() => import("./preview-offers.tsx")) }),
  contextKinds.of({ kind: "server-log", icon: Server }),
  commands.of({
    // Users' keybindings name this id.
    id: "workspace.scripts",
    title: "Run a script…",
    group: "Project",
    available: ({ composers }) => composers.onScreen.cwd !== undefined,
    menu: {
      title: "Run a script",
      rows: async (workbench, query) => (await import("./actions.ts")).scriptRows(workbench, query),
    },
  }),
  ...Object.entries(VERBS).map(([tool, verbs]) =>
    toolCards.of({ tool: `server_${tool}`, icon: Server, verbs, subject: ({ command }) => command }),
  ),
] satisfies Contribution[];
