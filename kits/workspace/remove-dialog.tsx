import type { ReactNode } from "react";
import { Button, format, Skeleton, useLoaded, useWorkbench } from "tau/kit/view";
import { Dialog, Failure } from "tau/kit/widgets";
import { useSubmission } from "./api.ts";
import { Paths, TeardownNote } from "./dialog-parts.tsx";
import { type RemovalPlan, workspace } from "./protocol.ts";

function branchNote({ branch, keepsBranch }: RemovalPlan): string {
  if (!branch) return "";
  return keepsBranch
    ? `The branch ${branch} is kept, with all its commits.`
    : `The branch ${branch} is merged, so it will be deleted too.`;
}

export default function RemoveDialog({ path }: { path: string }): ReactNode {
  const { peer } = useWorkbench();
  const { busy, problem, submit } = useSubmission();
  const { value: plan, error, loading } = useLoaded(workspace, "plan-removal", { cwd: path }, problem);
  const remove = async (skipTeardown: boolean): Promise<string> => {
    await peer.ask(workspace, "remove", { cwd: path, skipTeardown });
    return `The worktree ${format.folderName(path)} was removed.`;
  };
  return (
    <Dialog title={`Remove the worktree ${format.folderName(path)}`}>
      {loading && <Skeleton label="Checking for uncommitted work" lines={3} />}
      {plan && (
        <>
          <p>
            Its folder will be deleted, and its threads will continue in the project's main checkout. {branchNote(plan)}
          </p>
          {plan.saved.length > 0 && (
            <p>Git ignores these files. You can restore them for 30 days, under Settings → Workspace → Recovery:</p>
          )}
          <Paths label="Ignored files" paths={plan.saved} />
          {plan.buildOutput.length > 0 && <p>This build output will be permanently deleted:</p>}
          <Paths label="Build output" paths={plan.buildOutput} />
          {plan.submodules.length > 0 && (
            <p>
              These submodules have commits that only this worktree has. They are saved in the main checkout's
              submodules, on branches that start with tau-kept/:
            </p>
          )}
          <Paths label="Submodules" paths={plan.submodules} />
          {plan.teardown !== undefined && (
            <p>
              The teardown script runs first: <code className="script-lines">{plan.teardown}</code>
            </p>
          )}
          <TeardownNote cwd={path} />
        </>
      )}
      <Failure title="The worktree was not removed" text={problem ?? error} />
      <Dialog.Actions
        verb={plan && (busy ? "Removing…" : "Remove")}
        look="danger"
        aria-disabled={busy}
        onClick={() => submit(() => remove(false))}
      >
        {plan?.teardown !== undefined && problem !== undefined && (
          <Button onClick={() => submit(() => remove(true))}>Remove without teardown</Button>
        )}
      </Dialog.Actions>
    </Dialog>
  );
}
