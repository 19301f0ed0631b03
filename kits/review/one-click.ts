import type { CommitPlan, RepositoryStatus } from "./protocol.ts";
import { LIKELY_SECRET } from "./secrets.ts";

/** More are likely a folder that should be ignored. */
const MAX_UNSEEN_FILES = 100;

/** Whether a commit may go ahead with nobody looking at its files. What is staged may be the agent's doing. */
export function isRoutine({ paths }: CommitPlan, { hasCommits, branch, underway }: RepositoryStatus): boolean {
  const isOnBranch = hasCommits && branch !== undefined && underway === undefined;
  return isOnBranch && paths.length <= MAX_UNSEEN_FILES && !paths.some((path) => LIKELY_SECRET.test(path));
}
