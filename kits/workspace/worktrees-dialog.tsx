import { FolderGit2, GitMerge, SquarePen, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { Button, Empty, format, Skeleton, useLoaded, useWorkbench } from "tau/kit/view";
import { Dialog, Failure } from "tau/kit/widgets";
import MergeDialog from "./merge-dialog.tsx";
import { workspace } from "./protocol.ts";
import RemoveDialog from "./remove-dialog.tsx";

export default function WorktreesDialog({ cwd }: { cwd: string }): ReactNode {
  const { overlay, navigation } = useWorkbench();
  const { close } = overlay;
  const { value = [], error, loading } = useLoaded(workspace, "worktrees", { cwd });
  const closeAnd = (act: () => void) => (): void => {
    close();
    act();
  };
  return (
    <Dialog title="Worktrees">
      <Failure title="They could not be listed" text={error} />
      {loading && <Skeleton label="Loading the worktrees" lines={3} />}
      {!loading && !error && value.length === 0 && (
        <Empty icon={FolderGit2} title="No worktrees yet">
          <p>Choose New worktree as you start a thread.</p>
        </Empty>
      )}
      {value.length > 0 && (
        <ul className="dialog-list">
          {value.map(({ path, branch = format.folderName(path) }) => (
            <li key={path}>
              <FolderGit2 />
              <span className="cut grow" data-tooltip={path}>
                {branch}
              </span>
              <Button
                icon={SquarePen}
                label={`New thread in ${branch}`}
                onClick={closeAnd(() => navigation.openDraft(path))}
              />
              <Button
                icon={GitMerge}
                label={`Merge ${branch} back`}
                onClick={closeAnd(() => overlay.set(<MergeDialog cwd={path} />))}
              />
              <Button
                icon={Trash2}
                label={`Remove ${branch}`}
                onClick={closeAnd(() => overlay.set(<RemoveDialog path={path} />))}
              />
            </li>
          ))}
        </ul>
      )}
    </Dialog>
  );
}
