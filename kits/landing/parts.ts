// What a thread has to land, and where.
import { existsSync } from "node:fs";
import { Refusal } from "tau/kit";
import type { GitContext } from "tau/kit/git";
import { Folder } from "tau/kit/host";
import type { ThreadRow } from "../common/api.ts";
import { defaultCheck } from "../goals/host-api.ts";
import { followed, sidesOf } from "../workspace/host-api.ts";
import { goalCheckOf } from "./mending.ts";
import type { Landing, Preview } from "./protocol.ts";

/**
 * One part for each of the thread's worktrees. `check` is for the thread's own folder, and for an added repository
 * that has no default. `last` is the thread's latest landing. An added folder that is no worktree has nothing to land.
 */
export async function partsOf(
  context: GitContext,
  row: ThreadRow,
  last: Landing | undefined,
  check?: string,
): Promise<Preview["parts"]> {
  const { title, project: ownProject, addedFolders = [] } = row;
  if (ownProject === undefined)
    throw new Refusal("invalid", `“${title}” does not work in a worktree, so it has no branch to land.`);
  const parts: Preview["parts"] = [];
  for (const cwd of [row.cwd, ...addedFolders.filter((folder) => Folder.projectOf(folder) !== folder)]) {
    if (!existsSync(cwd)) throw new Refusal("not-found", `The worktree of “${title}” is gone: ${cwd}`);
    const { worktree, project, ref } = await sidesOf(context, cwd);
    const { root, branch = "HEAD", changed: uncommitted } = worktree;
    if (parts.some((other) => other.root === root)) continue;
    const [own, counted] = await Promise.all([
      defaultCheck(context.peer, cwd),
      context.git.run(root, ["rev-list", "--count", `${ref}..HEAD`, "--"]),
    ]);
    // Work that has failed a check must not land only because nobody has typed that check again.
    const earlier = last?.parts.find((part) => part.root === root)?.check;
    const chosen =
      cwd === row.cwd
        ? (check ?? own ?? earlier ?? (await goalCheckOf(context.peer, row.id)))
        : (own ?? check ?? earlier);
    const base = followed(ref).name;
    parts.push({ cwd, root, project, branch, base, check: chosen, commits: Number(counted.line), uncommitted });
  }
  return parts;
}
