import { Ellipsis, FolderGit2, GitMerge } from "lucide-react";
import type { ReactNode } from "react";
import { counted } from "tau/kit";
import { Button, Empty, format, Menu, Skeleton, useLoaded, useWorkbench } from "tau/kit/view";
import { Dialog, Failure } from "tau/kit/widgets";
import type { MenuEntry } from "../common/api.ts";
import { useSubmission } from "./api.ts";
import { TeardownNote } from "./dialog-parts.tsx";
import MergeDialog from "./merge-dialog.tsx";
import { workspace, type Worktree } from "./protocol.ts";
import RemoveDialog from "./remove-dialog.tsx";
import { describeSize, describeState, isRemovable } from "./words.ts";

function Row({ worktree }: { worktree: Worktree }): ReactNode {
  const { overlay, navigation } = useWorkbench();
  const { path, branch = format.folderName(path), threads, merged } = worktree;
  const { value: bytes = null } = useLoaded(workspace, "worktree-size", { cwd: path });
  const closeAnd = (act: () => void) => (): void => {
    overlay.close();
    act();
  };
  const [latest] = threads;
  const entries = (): MenuEntry[] => [
    ...(latest ? [{ label: "Open its thread", run: closeAnd(() => navigation.openThread(latest.id)) }] : []),
    { label: "New thread here", run: closeAnd(() => navigation.openDraft(path)) },
    { label: "Merge back…", run: closeAnd(() => overlay.set(<MergeDialog cwd={path} />)) },
    { label: "Remove…", run: closeAnd(() => overlay.set(<RemoveDialog path={path} />)) },
  ];
  const others = threads.length > 1 ? ` and ${threads.length - 1} more` : "";
  return (
    <li className="worktree-row" data-merged={merged || undefined}>
      {merged ? <GitMerge /> : <FolderGit2 />}
      <div className="worktree-words grow">
        <span className="cut">{latest ? format.title(latest.title) + others : "No thread"}</span>
        <span className="caption" data-tooltip={path}>
          {[branch, describeState(worktree)].filter(Boolean).join(" · ")}
        </span>
      </div>
      <span className="worktree-size quiet">{describeSize(bytes)}</span>
      <Menu align="end" entries={entries}>
        <Button icon={Ellipsis} label={`Actions for ${branch}`} />
      </Menu>
    </li>
  );
}

export default function WorktreesDialog({ cwd }: { cwd: string }): ReactNode {
  const { peer } = useWorkbench();
  const { busy, problem, submit } = useSubmission();
  const { value = [], error, loading } = useLoaded(workspace, "worktrees", { cwd }, problem);
  const paths = value.filter(isRemovable).map(({ path }) => path);
  const removeMerged = async (): Promise<string> => {
    const { removed, kept } = await peer.ask(workspace, "remove-merged", { cwd, paths });
    if (kept.length > 0)
      throw new Error(kept.map(({ path, reason }) => `${format.folderName(path)}: ${reason}`).join("\n"));
    return `${counted(removed.length, "worktree")} ${removed.length === 1 ? "was" : "were"} removed.`;
  };
  return (
    <Dialog title="Worktrees">
      <Failure title="The worktrees could not be listed" text={error} />
      {loading && <Skeleton label="Loading the worktrees" lines={3} />}
      {!loading && !error && value.length === 0 && (
        <Empty icon={FolderGit2} title="No worktrees yet">
          <p>Choose “New worktree” when you start a thread.</p>
        </Empty>
      )}
      {value.length > 0 && (
        <ul className="dialog-list">
          {value.map((worktree) => (
            <Row key={worktree.path} worktree={worktree} />
          ))}
        </ul>
      )}
      <Failure title="Some worktrees were not removed" text={problem} />
      {paths.length > 0 && (
        <>
          <p className="caption">Build output is deleted. Other ignored files can be restored for 30 days.</p>
          <TeardownNote cwd={cwd} />
          <div className="dialog-actions">
            <Button look="danger" aria-disabled={busy} onClick={() => submit(removeMerged)}>
              {busy ? "Removing…" : `Remove ${counted(paths.length, "merged worktree")}`}
            </Button>
          </div>
        </>
      )}
    </Dialog>
  );
}
