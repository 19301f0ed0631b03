import type { GitContext } from "tau/kit/git";
import { Folder } from "tau/kit/host";
import type { JobKind } from "../common/host-api.ts";

interface Move {
  readonly root: string;
  readonly from: string;
  readonly to: string;
  /** Another checkout, whose submodules may have the commits. Without it, submodules are left as they are. */
  readonly submodulesFrom?: string;
}

/**
 * The last step of a merge or an update. Git leaves submodules at their old commits, and the next commit would then
 * take the update back. One that cannot be moved shows as changed, and does not undo the merge.
 */
export function followSubmodules({ worktrees, logged }: GitContext): JobKind<Move>["steps"][number] {
  return {
    async run({ submodulesFrom, ...move }) {
      if (submodulesFrom === undefined) return;
      try {
        await worktrees.moveSubmodules(move, submodulesFrom);
        if (Folder.projectOf(move.root) !== move.root) await worktrees.fillSubmodules(move.root);
      } catch (error) {
        logged(`The submodules of ${move.root} could not be updated`)(error);
      }
    },
  };
}
