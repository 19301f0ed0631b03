import type { ReactNode } from "react";
import { counted } from "tau/kit";
import { Button, Callout, commands, Skeleton, useLoaded, useSlot, useWorkbench } from "tau/kit/view";
import { Dialog, Failure } from "tau/kit/widgets";
import { useSubmission } from "./api.ts";
import { Paths } from "./dialog-parts.tsx";
import { type MergePlan, workspace } from "./protocol.ts";
import { promptToResolve } from "./words.ts";

function Plan({ from, into, commits, files, conflicts, uncommitted }: MergePlan): ReactNode {
  return (
    <>
      {conflicts.length > 0 ? (
        <>
          <Callout level="warning" title={`${counted(conflicts.length, "file")} would conflict`}>
            <p>Nothing has been changed. Merge {into} into this worktree and resolve them there first.</p>
          </Callout>
          <Paths label="Conflicts" paths={conflicts} />
        </>
      ) : commits === 0 ? (
        <p>
          There is nothing to merge: <strong>{into}</strong> already has all commits of <strong>{from}</strong>.
        </p>
      ) : (
        <>
          <p>
            {counted(commits, "commit")} of <strong>{from}</strong> will be merged into <strong>{into}</strong> without
            a conflict, and change {counted(files.length, "file")}.
          </p>
          <Paths label="Files" paths={files} />
        </>
      )}
      {uncommitted > 0 && (
        <Callout level="info" title={`Uncommitted changes to ${counted(uncommitted, "file")} stay in the worktree`}>
          <p>Commit them first if they belong in the merge.</p>
        </Callout>
      )}
    </>
  );
}

export default function MergeDialog({ cwd }: { cwd: string }): ReactNode {
  const workbench = useWorkbench();
  const { peer } = workbench;
  const { close } = workbench.overlay;
  const { busy, problem, submit } = useSubmission();
  const { value: plan, error, loading } = useLoaded(workspace, "plan-merge", { cwd }, problem);
  const composer = workbench.composers.onScreen;
  const merge = async ({ head, onto, from, into }: MergePlan): Promise<string> => {
    await peer.ask(workspace, "merge", { cwd, head, onto, into });
    return `${from} was merged into ${into}.`;
  };
  const askAgent = ({ into: source, conflicts: files }: MergePlan): void => {
    close();
    workbench.composers.sendPrompt(composer.id, {
      text: promptToResolve(
        { outcome: "conflicts", method: "merge", source, files },
        composer.cwd === cwd ? undefined : cwd,
      ),
    });
  };
  const isInside = [composer.cwd, ...(composer.info?.addedFolders ?? [])].some((folder) =>
    `${folder}/`.startsWith(`${cwd}/`),
  );
  const hasReview = useSlot(commands).some(({ id }) => id === "review.open");
  const review = (): void => {
    close();
    workbench.commands.run("review.open");
  };
  return (
    <Dialog title="Merge back">
      {loading ? <Skeleton label="Checking for conflicts" lines={3} /> : plan && <Plan {...plan} />}
      <Failure title="Nothing was merged" text={problem ?? error} />
      <div className="dialog-actions">
        <Button onClick={close}>Cancel</Button>
        {plan && plan.uncommitted > 0 && isInside && hasReview && (
          <Button look={plan.commits === 0 ? "primary" : "plain"} onClick={review}>
            Review and commit
          </Button>
        )}
        {plan && plan.conflicts.length > 0 && isInside && (
          <Button look="primary" onClick={() => askAgent(plan)}>
            Ask the agent to resolve
          </Button>
        )}
        {plan?.conflicts.length === 0 && plan.commits > 0 && (
          <Button look="primary" aria-disabled={busy} onClick={() => submit(() => merge(plan))}>
            {busy ? "Merging…" : "Merge"}
          </Button>
        )}
      </div>
    </Dialog>
  );
}
