import { join } from "node:path";
import { modelsOf, smallModelFor } from "tau/kit";
import { actors, Git, type HostPart, serve, services } from "tau/kit/host";
import { branchChanges, workingChanges } from "./changes.ts";
import { commit, planCommit, undoCommit } from "./committing.ts";
import { review } from "./protocol.ts";
import { push } from "./pushing.ts";
import { Repository } from "./repository.ts";
import { revert, undoRevert } from "./reverting.ts";
import { stage, unstage } from "./staging.ts";
import { describeCommit, INSTRUCTIONS, messageIn } from "./suggestion.ts";

export default (({ peer }) => {
  const git = new Git(() => peer.ask(services, "environment", {}));
  const at = async (cwd: string): Promise<Repository> =>
    Repository.around(git, await peer.ask(services, "resolve-folder", { path: cwd }));
  const written = ({ root }: Repository, path: string): Promise<void> =>
    peer.ask(services, "files-written", { paths: [join(root, path)] });

  /** Unless the user has chosen one, the diff goes to no provider but the thread's own. */
  async function modelFor(cwd: string, own: string | undefined): Promise<string | undefined> {
    const { model: chosen } = await peer.ask(services, "settings", { cwd });
    if (typeof chosen === "string") return chosen;
    return own && (smallModelFor(own, (await peer.ask(modelsOf("pi"), "refresh", {})).models) ?? own);
  }

  const served = serve(review.protocol, {
    standing: async ({ cwd }) => (await at(cwd)).standing(),
    working: async ({ cwd }) => workingChanges(await at(cwd)),
    branch: async ({ cwd, base }) => branchChanges(await at(cwd), base),
    stage: async ({ cwd, shown }) => stage(await at(cwd), shown),
    unstage: async ({ cwd, shown }) => unstage(await at(cwd), shown),
    async revert({ cwd, shown }) {
      const repository = await at(cwd);
      const reverted = await revert(repository, shown);
      await written(repository, reverted.path);
      return reverted;
    },
    async "undo-revert"({ cwd, reverted }) {
      const repository = await at(cwd);
      await undoRevert(repository, reverted);
      await written(repository, reverted.path);
    },
    "commit-plan": async ({ cwd }) => planCommit(await at(cwd)),
    async suggest({ cwd, model: own }) {
      const model = await modelFor(cwd, own);
      if (!model) return undefined;
      const prompt = await describeCommit(await at(cwd));
      // A model that thinks first needs more room than the message does.
      return messageIn(await peer.ask(services, "complete", { model, prompt, system: INSTRUCTIONS, maxTokens: 1500 }));
    },
    commit: async ({ cwd, message, plan }) => commit(await at(cwd), message, plan),
    "undo-commit": async ({ cwd, commit: made, unstage: isUnstaged }) => undoCommit(await at(cwd), made, isUnstaged),
    push: async ({ cwd }) => push(await at(cwd)),
  });
  return [actors.of(() => served)];
}) satisfies HostPart;
