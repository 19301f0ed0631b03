import { Network } from "lucide-react";
import type { ReactNode } from "react";
import type { Contribution } from "tau/kit";
import {
  aboveComposer,
  commands,
  deferred,
  kitState,
  openPanel,
  panels,
  settingsPages,
  Store,
  useStore,
} from "tau/kit/view";
import { promptCards, threadFacts, useWorkbench } from "tau/kit/view";
import type { ThreadInfo } from "../common/api.ts";
import { rowFacts } from "../thread-rail/protocol.ts";
import { agents, type Counts } from "./protocol.ts";
import { REPORT_PROMPT } from "./report-format.ts";
import { useWorkingInRuntime } from "./runtime-agents.ts";
import { labels } from "./tool-labels.ts";

const counts = kitState(({ peer, kits }, { atEnd }) => {
  const store = new Store<Counts>({});
  const watch = peer.watch(agents);
  watch.subscribe(() => store.set(watch.current.status === "ready" ? watch.current.state : {}));
  atEnd(() => watch.close());
  atEnd(kits.subscribe(() => watch.retry()));
  return store;
});

const Strip = deferred(() => import("./strip.tsx"));

function Working({ thread }: { thread: string }): ReactNode {
  const working = useStore(counts.current, (all) => all[thread]?.working ?? 0);
  return (
    working > 0 && (
      <span className="agents-count">
        <Network />
        {working}
        <span className="for-readers"> {working === 1 ? "agent working" : "agents working"}</span>
      </span>
    )
  );
}

function Badge({ thread }: { thread: string }): ReactNode {
  const working = useStore(counts.current, (all) => all[thread]?.working ?? 0) + useWorkingInRuntime(thread);
  return working > 0 && <span className="badge">{working}</span>;
}

/** No list shows a child, so a child that was taken over links back to its parent. */
function Parent({ info: { parent } }: { info: ThreadInfo }): ReactNode {
  const { navigation } = useWorkbench();
  return (
    parent !== undefined && (
      <span>
        <button type="button" className="agent-parent" onClick={() => navigation.openThread(parent)}>
          Back to the parent thread
        </button>
      </span>
    )
  );
}

function OpenAgents({ thread }: { thread: string }): ReactNode {
  const count = useStore(counts.current, (all) => all[thread]);
  const inRuntime = useWorkingInRuntime(thread);
  if (!count && inRuntime === 0) return null;
  return <Strip thread={thread} interrupted={0} stopping={0} {...count} working={(count?.working ?? 0) + inRuntime} />;
}

export default [
  counts.effect,
  ...labels,
  rowFacts.of({ id: "Working agents", View: Working }),
  threadFacts.of({ id: "The parent", View: Parent }),
  promptCards.of({ idPrefix: REPORT_PROMPT, View: deferred(() => import("./reports.tsx")) }),
  aboveComposer.of({ id: "Agents", View: ({ composer }) => <OpenAgents thread={composer.id} /> }),
  panels.of({
    id: "agents",
    needs: "read",
    title: "Agents",
    icon: Network,
    narrow: true,
    Badge,
    View: deferred(() => import("./panel.tsx")),
  }),
  commands.of({
    id: "agents.show",
    needs: "read",
    title: "Show the sub-agents",
    group: "Thread",
    icon: Network,
    available: ({ navigation }) => navigation.projectOnScreen !== undefined,
    run: (workbench) => openPanel(workbench, "agents"),
  }),
  settingsPages.of({
    id: "agents",
    within: "general",
    needs: "write",
    title: "Sub-agents",
    icon: Network,
    scope: "both",
    keywords: "agents sub-agents delegate depth cost limit priority",
    rows: () => [
      { id: "maxAgents", label: "Agents at once" },
      { id: "maxCost", label: "Cost limit of sub-agents" },
    ],
    View: deferred(() => import("./page.tsx")),
  }),
] satisfies Contribution[];
