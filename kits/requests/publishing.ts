import { readOnce, Refusal, threadAt } from "tau/kit";
import type { GitContext } from "tau/kit/git";
import type { KitHost } from "../common/host-api.ts";
import { ThreadBranch } from "./branch.ts";
import type { Forge } from "./forge.ts";
import type { Forges } from "./forges.ts";
import { baseFor, refuseDefaultBranch } from "./request.ts";
import type { Summaries } from "./summaries.ts";
import { hasCommitsBeyond } from "./wording.ts";

/** What the host part's handlers and its watches share. */
export interface RequestKit {
  readonly host: KitHost;
  readonly context: GitContext;
  readonly forges: Forges;
  readonly summaries: Summaries;
}

export async function branchOf({ host, context, forges }: RequestKit, thread: string): Promise<ThreadBranch> {
  const { info } = await readOnce(host.peer, threadAt(thread));
  if (info.folderMissing) throw new Refusal("not-found", `The thread's folder ${info.cwd} is gone.`);
  const place = await forges.locate(info.cwd);
  return new ThreadBranch(context, await context.git.rootOf(info.cwd), place, info);
}

/** Commits a thread's work for a new request. Returns whether the branch then has anything that its base lacks. */
export async function commitForRequest(branch: ThreadBranch, forge: Forge): Promise<boolean> {
  const { place } = branch;
  const { defaultBranch } = await forge.about();
  refuseDefaultBranch(place, defaultBranch);
  await branch.commit();
  if (await hasCommitsBeyond(place, await baseFor(place, defaultBranch))) return true;
  if (branch.commits || !(await branch.hasUncommittedChanges())) return false;
  throw new Refusal("invalid", "Tau commits only in its own worktrees. Commit the changes in this checkout first.");
}
