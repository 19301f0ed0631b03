import { Bot, CornerDownRight, User } from "lucide-react";
import { type ReactNode, useCallback, useState } from "react";
import { treeRows } from "../../machines/client/transcript/tree-rows.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { useLock } from "../access.ts";
import { useLoaded } from "../hooks.ts";
import { PickerOverlay } from "../primitives/picker-overlay.tsx";
import { useWorkbench } from "../workbench.ts";
import { goTo } from "./branching.ts";

const MAX_INDENT = 8;

export default function TreeDialog({ thread }: { thread: string }): ReactNode {
  const workbench = useWorkbench();
  const { peer } = workbench;
  const lock = useLock();
  const [query, setQuery] = useState("");
  const {
    value: rows,
    error,
    loading,
  } = useLoaded(useCallback(async () => treeRows(await peer.ask(threadAt(thread), "tree", {})), [peer, thread]));
  const current = rows?.findLast(({ active }) => active)?.entry;

  const choices = (rows ?? [])
    .filter(({ text }) => text.toLowerCase().includes(query.trim().toLowerCase()))
    .map(({ entry, role, text, depth, branches, active }) => ({
      key: entry,
      content: (
        <>
          <span className="tree-indent" style={{ width: Math.min(depth, MAX_INDENT) * 18 }}>
            {branches && <CornerDownRight />}
          </span>
          {role === "user" ? <User role="img" aria-label="You" /> : <Bot role="img" aria-label="Agent" />}
          <span className={active ? "cut grow" : "cut grow quiet"}>{text}</span>
          <span className="option-note caption">
            {entry === current ? "Current" : !active && branches && "Other branch"}
          </span>
        </>
      ),
      async choose() {
        if (lock) return;
        const dialog = workbench.overlay.current;
        await goTo(workbench, thread, entry);
        // The user may have closed it and gone elsewhere meanwhile.
        if (workbench.overlay.current !== dialog) return;
        workbench.overlay.set(undefined);
        workbench.navigation.openThread(thread);
      },
    }));
  return (
    <PickerOverlay
      title="Conversation tree"
      label="Branches"
      placeholder="Filter the tree"
      query={query}
      onQuery={setQuery}
      choices={choices}
      stale={loading}
      startOn={current}
      empty={error ?? (loading ? "Reading the thread…" : "Nothing matches.")}
      footer={lock ?? "Choose a reply to continue from it, or a prompt to edit it. All branches are kept."}
    />
  );
}
