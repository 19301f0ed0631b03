import { type ReactNode, useState } from "react";
import { counted, messageOf } from "tau/kit";
import { Button, format, reviseWork, Skeleton, useLoaded, useWorkbench } from "tau/kit/view";
import { Dialog, Failure } from "tau/kit/widgets";
import { FileChoices } from "./file-choices.tsx";
import { type CopyRow, recovery, type RestorableFile, RESTORE_LABELS } from "./protocol.ts";

interface ChoicesProps {
  copy: CopyRow;
  files: readonly RestorableFile[];
  restored: () => void;
}

function Choices({
  copy: { id, at, title, folder, expiresAt, wasWorktree },
  files: all,
  restored,
}: ChoicesProps): ReactNode {
  const { toast, peer } = useWorkbench();
  const { close } = useWorkbench().overlay;
  const files = all.filter(({ effect }) => effect !== "none");
  const [toggled, setToggled] = useState<ReadonlySet<string>>(new Set());
  const [attempt, setAttempt] = useState<{ running?: boolean; error?: string }>({});
  const isChosen = ({ path, editedSince }: RestorableFile): boolean => editedSince === toggled.has(path);
  const paths = files.filter(isChosen).map(({ path }) => path);
  const restore = async (): Promise<void> => {
    setAttempt({ running: true });
    const done = await peer.ask(recovery, "restore", { id, paths });
    close();
    restored();
    reviseWork();
    toast(
      `Restored ${counted(done.files, "file")} in ${wasWorktree ? "the worktree " : ""}${format.folderName(done.folder)}.`,
    );
  };
  return (
    <>
      <p>
        <strong>{title}</strong> · {format.moment(at)}
      </p>
      <p>
        {files.length === 0
          ? "All files already match this copy."
          : wasWorktree
            ? "The worktree will be recreated from its last commit, with these files in it."
            : `The selected files in “${format.folderName(folder)}” will be restored. Their current contents are saved first.`}{" "}
        This copy is kept until {format.when(expiresAt)}.
      </p>
      <FileChoices
        label="Files to restore"
        verb="Restore"
        files={files
          .toSorted((a, b) => Number(b.editedSince) - Number(a.editedSince))
          .map((file) => ({
            path: file.path,
            chosen: isChosen(file),
            about: `${isChosen(file) ? RESTORE_LABELS[file.effect] : "Keep as it is"}.`,
            warning: file.editedSince ? "It has been edited since." : undefined,
          }))}
        toggle={(switched) => setToggled(toggled.symmetricDifference(new Set(switched)))}
      />
      {attempt.error && <Failure title="Nothing was restored" text={attempt.error} />}
      <div className="dialog-actions">
        <Button data-takes-focus onClick={close}>
          Cancel
        </Button>
        <Button
          look="primary"
          disabled={paths.length === 0 || attempt.running}
          onClick={() => void restore().catch((error: unknown) => setAttempt({ error: messageOf(error) }))}
        >
          Restore {counted(paths.length, "file")}
        </Button>
      </div>
    </>
  );
}

export function RestoreDialog({ id, restored }: { id: string; restored: () => void }): ReactNode {
  const { value, error } = useLoaded(recovery, "preview", { id });
  return (
    <Dialog title="Restore files">
      {value ? (
        <Choices {...value} restored={restored} />
      ) : error ? (
        <Failure title="This copy cannot be read" text={error} />
      ) : (
        <Skeleton label="Comparing the files" />
      )}
    </Dialog>
  );
}
