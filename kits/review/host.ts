import { modelsOf } from "tau/kit";
import { GitContext } from "tau/kit/git";
import { actors, type HostPart, jobKinds, serve, services } from "tau/kit/host";
import { smallModelFor } from "../thread-titles/api.ts";
import { branchChanges, workingChanges } from "./changes.ts";
import { commit, commitJob, planCommit, undoCommit } from "./committing.ts";
import { readBlob, readLfsObject, readWorkingFile } from "./contents.ts";
import { review } from "./protocol.ts";
import { push } from "./pushing.ts";
import { Repository } from "./repository.ts";
import { revert, revertJob, undoRevert } from "./reverting.ts";
import { stage, stageAll, unstage, unstageAll } from "./staging.ts";
import { describeCommit, INSTRUCTIONS, messageIn } from "./suggestion.ts";

export default ((host) => {
  const context = new GitContext(host);
  const { git, peer, jobs } = context;
  const around = async (cwd: string): Promise<Repository> =>
    Repository.around(git, await peer.ask(services, "resolve-folder", { path: cwd }));
  const at = async (cwd: string): Promise<Repository> => {
    const repository = await around(cwd);
    repository.refuseBeforeCheckout(await repository.gitFolder());
    return repository;
  };
  const withLock = async (cwd: string, work: (repository: Repository) => Promise<void>): Promise<void> => {
    const repository = await at(cwd);
    return jobs.withLock(repository.root, () => work(repository));
  };

  /** Unless the user has chosen one, the diff goes to no provider but the thread's own. */
  async function modelFor(cwd: string, own: string | undefined): Promise<string | undefined> {
    const { model: chosen } = await peer.ask(services, "settings", { cwd });
    if (typeof chosen === "string") return chosen;
    return own && (smallModelFor(own, (await peer.ask(modelsOf("pi"), "refresh", {})).models) ?? own);
  }

  const served = serve(review.protocol, {
    standing: async ({ cwd }) => (await around(cwd)).standing(),
    async working({ cwd }) {
      const repository = await around(cwd);
      const lacksFiles = repository.operationIn(await repository.gitFolder()) === "checkout";
      return lacksFiles ? { staged: "", unstaged: "", leftOut: 0 } : workingChanges(repository);
    },
    branch: async ({ cwd, base }) => branchChanges(await at(cwd), base),
    stage: ({ cwd, shown }) => withLock(cwd, (repository) => stage(repository, shown)),
    unstage: ({ cwd, shown }) => withLock(cwd, (repository) => unstage(repository, shown)),
    "stage-all": ({ cwd, files }) => withLock(cwd, (repository) => stageAll(repository, files)),
    "unstage-all": ({ cwd, files }) => withLock(cwd, (repository) => unstageAll(repository, files)),
    blob: async ({ cwd, id }) => readBlob(await around(cwd), id),
    "lfs-object": async ({ cwd, id }) => readLfsObject(await around(cwd), id),
    file: async ({ cwd, path }) => readWorkingFile(await around(cwd), path),
    revert: async ({ cwd, shown }, { id }) => revert(context, await at(cwd), shown, id),
    "undo-revert": async ({ cwd, reverted }, { id }) => undoRevert(context, await at(cwd), reverted, id),
    "commit-plan": async ({ cwd }) => planCommit(await at(cwd)),
    async suggest({ cwd, model: own }) {
      const model = await modelFor(cwd, own);
      if (!model) return undefined;
      const prompt = await describeCommit(await at(cwd));
      // A model that thinks first needs more room than the message does.
      return messageIn(await peer.ask(services, "complete", { model, prompt, system: INSTRUCTIONS, maxTokens: 1500 }));
    },
    commit: async ({ cwd, ...choice }, { id }) => commit(context, await at(cwd), choice, id),
    "undo-commit": ({ cwd, commit: made, unstage: isUnstaged }) =>
      withLock(cwd, (repository) => undoCommit(repository, made, isUnstaged)),
    push: async ({ cwd }) => push(await at(cwd)),
  });
  return [actors.of(() => served), jobKinds.of(() => [revertJob(context), commitJob(context)])];
}) satisfies HostPart;
