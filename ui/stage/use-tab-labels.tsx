import { CircleSlash, FileDiff, FileText, type LucideIcon, MessageSquare } from "lucide-react";
import { type ReactNode, useCallback } from "react";
import { pathOfTab, type Tab } from "../../machines/client/stage/tabs.ts";
import { threads } from "../../machines/protocol/threads.ts";
import { lockOf, useLock } from "../access.ts";
import { folderName, titleOrUntitled } from "../format.ts";
import { useLoaded, useSlot, useWatched } from "../hooks.ts";
import { Boundary } from "../primitives/feedback.tsx";
import { useWorkbench } from "../workbench.ts";
import { documentSource, panels, type StageOwner, tabKinds } from "./slots.ts";

export interface TabLabel {
  readonly title: string;
  readonly icon: LucideIcon;
  readonly tooltip?: string;
  readonly badge?: ReactNode;
}

/** The label of each tab in the strip. */
export function useTabLabels(tabs: readonly Tab[], owner: StageOwner, revision: number): (tab: Tab) => TabLabel {
  const workbench = useWorkbench();
  const [offered, kinds, source] = [useSlot(panels), useSlot(tabKinds), useSlot(documentSource)];
  const hasFiles = !useLock() && tabs.some(({ target }) => target.kind === "file");
  const changed = useLoaded(
    useCallback(
      () => (hasFiles ? source?.changed?.(workbench, owner.cwd) : undefined),
      [workbench, source, owner.cwd, hasFiles],
    ),
    revision,
  );
  const listed = useWatched(workbench.list, ({ rows }) => rows) ?? [];
  const shown = tabs.flatMap(({ target }) => (target.kind === "thread" ? [target.thread] : [])).join();
  const older = useLoaded(
    useCallback(
      () => (shown ? workbench.peer.ask(threads, "rows", { ids: shown.split(",") }) : undefined),
      [workbench, shown],
    ),
  );

  return ({ target }) => {
    switch (target.kind) {
      case "file": {
        const [name, path] = [folderName(target.path), pathOfTab(target)];
        const isShared = tabs.some(
          ({ target: other }) => other.kind === "file" && pathOfTab(other) !== path && folderName(other.path) === name,
        );
        const badge = changed.value?.includes(path) && (
          <span className="tab-changed" role="img" aria-label="modified">
            M
          </span>
        );
        return {
          title: isShared ? path.split("/").slice(-2).join("/") : name,
          icon: target.view === "diff" ? FileDiff : FileText,
          tooltip: path,
          badge,
        };
      }
      case "thread": {
        const row = [...listed, ...(older.value ?? [])].find(({ id }) => id === target.thread);
        return { title: row ? titleOrUntitled(row.title) : "Thread", icon: MessageSquare, tooltip: row?.title };
      }
      case "panel": {
        const {
          title = target.panel,
          icon = CircleSlash,
          Badge,
          needs,
        } = offered.find(({ id }) => id === target.panel) ?? {};
        const badge = Badge && !lockOf(workbench, needs) && (
          <Boundary name={title}>
            <Badge {...owner} />
          </Boundary>
        );
        return { title, icon, badge };
      }
      case "extension":
        return { title: target.title, icon: kinds.find(({ kind }) => kind === target.tabKind)?.icon ?? CircleSlash };
    }
  };
}
