import { messageOf, Refusal } from "tau/kit";
import type { GitContext } from "tau/kit/git";
import { listWorktrees } from "./overview.ts";
import type { RemovalPlan, RemovedWorktrees } from "./protocol.ts";
import type { Setups } from "./setups.ts";
import { tearDown, teardownScriptOf } from "./teardown.ts";
import { isRemovable } from "./words.ts";
import type { WorktreeMaker } from "./worktrees.ts";

/** Removes worktrees at the user's request, each after its teardown script. */
export class Removals {
  readonly #context: GitContext;
  readonly #maker: WorktreeMaker;
  readonly #setups: Setups;

  constructor(context: GitContext, maker: WorktreeMaker, setups: Setups) {
    this.#context = context;
    this.#maker = maker;
    this.#setups = setups;
  }

  async plan(root: string): Promise<RemovalPlan> {
    const plan = await this.#context.remover.preview(root);
    return { ...plan, teardown: await teardownScriptOf(this.#context, await this.#maker.folderIn(root)) };
  }

  async remove(root: string, id: string, skipsTeardown = false): Promise<void> {
    const cwd = await this.#maker.folderIn(root);
    const script = skipsTeardown ? undefined : await teardownScriptOf(this.#context, cwd);
    if (script !== undefined) {
      // A worktree that has to stay keeps its databases and containers.
      await this.#context.remover.preview(root);
      await tearDown(this.#context, root, { cwd, script });
    }
    await this.#context.remover.remove(root, id);
    this.#setups.forget(root);
    await this.#maker.forget(root);
  }

  /** Removes those of the worktrees at `paths` that are still merged and clean. One that fails does not stop the others. */
  async removeMerged(cwd: string, paths: readonly string[], id: string): Promise<RemovedWorktrees> {
    const rows = await listWorktrees(this.#context, cwd);
    const result: RemovedWorktrees = { removed: [], kept: [] };
    for (const [at, path] of paths.entries()) {
      try {
        if (!rows.some((row) => row.path === path && isRemovable(row)))
          throw new Refusal("invalid", "It has changed since it was listed.");
        await this.remove(path, `${id}/${at}`);
        result.removed.push(path);
      } catch (error) {
        result.kept.push({ path, reason: messageOf(error) });
      }
    }
    return result;
  }
}
