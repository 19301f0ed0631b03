import type { Git } from "./git.ts";
import { changeTree, diffTrees } from "./trees.ts";

/**
 * An agent's work in a worktree, without what only a script has written there. `work` is that work as it was last
 * recorded, `seen` all of the files as they were when the agent went on, and `now` all of them at present.
 */
export async function withoutScriptOutput(
  git: Git,
  root: string,
  { work, seen, now }: Record<"work" | "seen" | "now", string>,
): Promise<string> {
  return work === seen ? now : changeTree(git, root, work, await diffTrees(git, root, seen, now));
}
