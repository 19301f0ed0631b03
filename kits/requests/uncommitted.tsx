import { type ReactNode } from "react";
import { counted } from "tau/kit";
import { Button, Callout, useLoaded, useWorkbench } from "tau/kit/view";
import { commitThen, review } from "../review/protocol.ts";

/** Offers to commit what a new request would leave out. `resume` shows the request's dialog again. */
export function Uncommitted({ cwd, resume }: { cwd: string; resume: () => void }): ReactNode {
  const workbench = useWorkbench();
  // It is refused when there is nothing to commit, and while Review is switched off.
  const plan = useLoaded(review, "commit-plan", { cwd }).value;
  const [commit] = workbench.registry.read(commitThen);
  if (!plan?.paths.length || !commit) return null;
  const { length } = plan.paths;
  return (
    <Callout
      level="warning"
      title={`${counted(length, plan.all ? "changed file" : "staged file")} ${length === 1 ? "is" : "are"} not committed`}
      text="Commit first to include these changes."
    >
      <Button onClick={() => workbench.attempt(() => commit(workbench, cwd, resume))}>Commit first…</Button>
    </Callout>
  );
}
