import { join } from "node:path";
import { GitContext } from "tau/kit/git";
import { actors, Feed, Folder, type HostPart, jobKinds, serve, services } from "tau/kit/host";
import { makeAddedWorktree } from "./added-worktrees.ts";
import { CheckoutCache } from "./checkout-cache.ts";
import { listBranches, requireCheckout } from "./checkout.ts";
import { clone, removeUnfinishedClones } from "./clone.ts";
import { findEditors, openIn } from "./editors.ts";
import { fetchAll, fetchJob } from "./fetch.ts";
import { GitFolders } from "./git-folders.ts";
import { iconOf } from "./icon.ts";
import { advanceJob, mergeBack, planMerge } from "./merge-back.ts";
import { mergeJob } from "./merge.ts";
import { overlapsOf } from "./overlaps.ts";
import { listWorktrees, sizeOf } from "./overview.ts";
import { type Activity, workspace } from "./protocol.ts";
import { Removals } from "./removal.ts";
import { settingIn } from "./settings.ts";
import { Setups } from "./setups.ts";
import { switchBranch, switchJob } from "./switch.ts";
import { teardownJob } from "./teardown.ts";
import { update, updateJob } from "./update.ts";
import { WorktreeMaker } from "./worktrees.ts";

const GATHER_MS = 150;

export default (async (host) => {
  const { peer, store, signal } = host;
  const context = new GitContext(host);
  const { git } = context;
  await removeUnfinishedClones(store);
  const real = (path: string): Promise<string> => peer.ask(services, "resolve-folder", { path });
  const settings = (cwd: string): Promise<Record<string, unknown>> => peer.ask(services, "settings", { cwd });

  let revision = 0;
  let gathering: NodeJS.Timeout | undefined;
  const clones = new Map<string, { progress: string; cancel: AbortController }>();
  const feed = new Feed<Activity, Activity>(() => ({
    revision,
    setups: setups.shown,
    clones: Object.fromEntries([...clones].map(([id, { progress }]) => [id, progress])),
  }));
  const changed = (): void => {
    gathering ??= setTimeout(() => {
      gathering = undefined;
      feed.publish(feed.snapshot());
    }, GATHER_MS);
  };
  const gitChanged = (): void => {
    revision++;
    changed();
  };
  const setups: Setups = new Setups(context, { changed, checkedOut: gitChanged });
  const maker = new WorktreeMaker(context, store);
  const removals = new Removals(context, maker, setups);
  const checkouts = new CheckoutCache(git);
  const gitFolders = new GitFolders(gitChanged, host.logged);
  signal.addEventListener("abort", () => {
    gitFolders.close();
    setups.forget();
    clearTimeout(gathering);
  });

  const served = serve(
    workspace.protocol,
    {
      async "make-folder"({ thread, cwd, text, choice }) {
        await setups.checkSettings(cwd);
        const { base, branch, remote } = choice;
        const existing = branch && remote ? { branch, remote } : undefined;
        const folder = await maker.make({ thread, cwd: await real(cwd), text, base, existing });
        // An earlier worktree of that name may have been removed by hand.
        setups.forget(folder);
        return { cwd: folder, prepared: false, unusableWhile: await context.worktrees.checkoutMarkerOf(folder) };
      },
      async "make-added-folder"({ cwd, ...request }) {
        await setups.checkSettings(cwd);
        const made = await makeAddedWorktree(context, maker, { ...request, cwd: await real(cwd) });
        if (!made) return { cwd, prepared: true };
        const { folder, isNew } = made;
        if (isNew) setups.forget(folder);
        return { cwd: folder, prepared: !isNew, unusableWhile: await context.worktrees.checkoutMarkerOf(folder) };
      },
      "discard-folder": ({ thread }) => maker.discardOf(thread),
      "prepare-folder": ({ cwd }) => setups.prepare(cwd),
      "stop-preparing": ({ cwd }) => setups.stop(cwd),
      "skip-setup": ({ cwd }) => setups.skip(cwd),
      async checkout({ cwd }) {
        const found = await checkouts.read(await real(cwd));
        if (!found) return null;
        const { checkout, gitFolder } = found;
        // A commit in the project's checkout moves a worktree's base.
        const folders = checkout.repository ? [join(gitFolder, "../.."), gitFolder] : [gitFolder];
        if (!signal.aborted) for (const folder of folders) gitFolders.watch(folder);
        return checkout;
      },
      branches: async ({ cwd }) => listBranches(git, await real(cwd)),
      switch: async ({ cwd, ...to }, { id }) => switchBranch(context, { cwd: await real(cwd), ...to }, id),
      worktrees: async ({ cwd }) => listWorktrees(context, await real(Folder.projectOf(cwd))),
      "worktree-size": ({ cwd }) => sizeOf(cwd),
      overlaps: async ({ cwd }) => overlapsOf(context, await git.rootOf(await real(cwd))),
      fetch: async ({ cwd }) =>
        fetchAll(context, (await requireCheckout(git, await real(cwd))).root).finally(gitChanged),
      update: async ({ cwd, ...how }, { id }) =>
        update(context, { cwd: await real(cwd), ...how }, id).finally(gitChanged),
      "plan-merge": async ({ cwd }) => planMerge(context, await real(cwd)),
      merge: async ({ cwd, ...shown }, { id }) =>
        mergeBack(context, { cwd: await real(cwd), ...shown }, id).finally(gitChanged),
      "plan-removal": ({ cwd }) => removals.plan(cwd),
      remove: ({ cwd, skipTeardown }, { id }) => removals.remove(cwd, id, skipTeardown).finally(gitChanged),
      "remove-merged": async ({ cwd, paths }, { id }) =>
        removals.removeMerged(await real(Folder.projectOf(cwd)), paths, id).finally(gitChanged),
      async clone({ id, source, parent }) {
        const running = { progress: "", cancel: new AbortController() };
        const said = (text: string): void => {
          running.progress = /([A-Z][a-z]+ [a-z]+: +\d+%)[^%]*$/.exec(text)?.[1] ?? running.progress;
          changed();
        };
        clones.set(id, running);
        try {
          const ended = AbortSignal.any([signal, running.cancel.signal]);
          return await clone(git, store, source, await real(parent), { said, signal: ended });
        } finally {
          clones.delete(id);
        }
      },
      "cancel-clone": ({ id }) => clones.get(id)?.cancel.abort(),
      icon: async ({ cwd }) => iconOf(await real(Folder.projectOf(cwd)), settingIn(await settings(cwd), "icon")),
      editors: async () => [...(await findEditors(peer)).keys()],
      "open-in": async ({ cwd, editor }) => openIn(peer, editor, await real(cwd)),
    },
    feed,
  );
  return [
    actors.of(() => served),
    jobKinds.of(() => [
      maker.job,
      context.remover.job,
      ...[mergeJob, advanceJob, switchJob, fetchJob, updateJob, teardownJob].map((kind) => kind(context)),
    ]),
  ];
}) satisfies HostPart;
