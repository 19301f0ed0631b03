import { GitContext } from "tau/kit/git";
import { actors, Feed, Folder, type HostPart, jobKinds, serve, services } from "tau/kit/host";
import { hasUnpushed, listBranches, readCheckout } from "./checkout.ts";
import { clone, removeUnfinishedClones } from "./clone.ts";
import { findEditors, openIn } from "./editors.ts";
import { GitFolders } from "./git-folders.ts";
import { iconOf } from "./icon.ts";
import { merge, mergeJob, planMerge } from "./merge.ts";
import { type Activity, workspace } from "./protocol.ts";
import { settingIn } from "./settings.ts";
import { Setups } from "./setups.ts";
import { switchBranch, switchJob } from "./switch.ts";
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
        const folder = await maker.make({ thread, cwd: await real(cwd), text, base: choice.base });
        // An earlier worktree of that name may have been removed by hand.
        setups.forget(folder);
        return { cwd: folder, prepared: false, unusableWhile: await context.worktrees.checkoutMarkerOf(folder) };
      },
      "discard-folder": ({ thread }) => maker.discardOf(thread),
      "prepare-folder": ({ cwd }) => setups.prepare(cwd),
      "stop-preparing": ({ cwd }) => setups.stop(cwd),
      "skip-setup": ({ cwd }) => setups.skip(cwd),
      async checkout({ cwd }) {
        const found = await readCheckout(git, await real(cwd));
        if (!found) return null;
        const { gitFolder, ...checkout } = found;
        if (!signal.aborted) gitFolders.watch(gitFolder);
        return { ...checkout, unpushed: await hasUnpushed(git, checkout) };
      },
      branches: async ({ cwd }) => listBranches(git, await real(cwd)),
      switch: async ({ cwd, ...to }, { id }) => switchBranch(context, { cwd: await real(cwd), ...to }, id),
      worktrees: async ({ cwd }) => context.worktrees.list(await real(Folder.projectOf(cwd))),
      "plan-merge": async ({ cwd }) => planMerge(git, await real(cwd)),
      merge: async ({ cwd, ...shown }, { id }) => merge(context, { cwd: await real(cwd), ...shown }, id),
      "plan-removal": ({ cwd }) => context.remover.preview(cwd),
      async remove({ cwd }, { id }) {
        await context.remover.remove(cwd, id);
        setups.forget(cwd);
        await maker.forget(cwd);
      },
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
      scripts: async ({ cwd }) => settingIn(await settings(cwd), "scripts"),
      editors: async () => [...(await findEditors(peer)).keys()],
      "open-in": async ({ cwd, editor }) => openIn(peer, editor, await real(cwd)),
    },
    feed,
  );
  return [
    actors.of(() => served),
    jobKinds.of(() => [maker.job, mergeJob(context), switchJob(context), context.remover.job]),
  ];
}) satisfies HostPart;
