// How an entrant's work reaches the user's checkout. The index and the branch stay as they are.
import { Refusal } from "tau/kit";
import { type GitContext, TreeChange } from "tau/kit/git";
import { Git } from "tau/kit/host";
import * as z from "zod/mini";
import { type JobKind, namesOf } from "../common/host-api.ts";

const keepPlan = z.object({ race: z.string(), thread: z.string(), commit: z.string(), copy: z.optional(z.string()) });
export type KeepPlan = z.infer<typeof keepPlan>;

export function keepJob(context: GitContext, record: JobKind<KeepPlan>["steps"][number]["run"]): JobKind<KeepPlan> {
  return { name: "keep", plan: keepPlan, steps: [context.files.step, { run: record }] };
}

export interface Keeping {
  readonly root: string;
  readonly base: string;
  readonly commit: string;
  readonly label: string;
  /** What an earlier Keep of this race has applied. It is taken out first. */
  readonly earlier?: { readonly commit: string; readonly label: string };
}

/** Works out the merge and copies the files, for a job to write. */
export function planKeep({ git, files }: GitContext, keeping: Keeping): ReturnType<GitContext["files"]["plan"]> {
  const { root, base, commit, label, earlier } = keeping;
  const repository = git.at(root);
  const merged = async (
    from: string,
    ours: string,
    to: string,
    problem: (names: string) => string,
  ): Promise<string> => {
    const { tree, conflicts } = await repository.trialMergeTrees({ base: from, ours, theirs: `${to}^{tree}` });
    if (conflicts.length > 0) throw new Refusal("failed", `${problem(namesOf(conflicts))}, so nothing was applied.`);
    return tree;
  };
  return repository.withSnapshot(async (now, inIndex) => {
    const without =
      earlier && earlier.commit !== commit
        ? await merged(
            earlier.commit,
            now,
            base,
            (names) =>
              `The work of ${earlier.label}, which was kept before, has been edited in ${names} and cannot be taken out`,
          )
        : now;
    const wanted = await merged(base, without, commit, (names) => `It conflicts with what has changed in ${names}`);
    const changes = await repository.diffTrees(now, wanted);
    const nested = changes.find(
      ({ before, after }) =>
        before?.mode === TreeChange.FILE_MODES.submodule || after?.mode === TreeChange.FILE_MODES.submodule,
    );
    if (nested)
      throw new Refusal(
        "failed",
        `It changes the repository ${nested.path}, which only its worktree has. Nothing was applied.`,
      );
    repository.refuseObstacles(changes);
    return files.plan({
      root,
      title: `Kept ${label} in a race`,
      paths: changes.map(({ path }) => path),
      write: (folder) => repository.checkOutInto(changes, folder),
      // A dry run fails if one of the files has been saved since the snapshot.
      async verify() {
        await repository.run(["read-tree", "-m", "-u", "--dry-run", now, wanted], inIndex).catch((error: unknown) => {
          throw error instanceof Git.Error ? new Refusal("busy", `Nothing was applied. ${error.message}`) : error;
        });
      },
    });
  });
}
