import { Refusal, threads } from "tau/kit";
import { actors, Feed, Git, type HostPart, isWithin, projectOf, serve, services } from "tau/kit/host";
import { hasUnpushed, listBranches, readCheckout, requireCheckout, switchBranch } from "./checkout.ts";
import { clone } from "./clone.ts";
import { findEditors, openIn } from "./editors.ts";
import { GitFolders } from "./git-folders.ts";
import { iconOf } from "./icon.ts";
import { merge, planMerge } from "./merge.ts";
import { type Activity, workspace } from "./protocol.ts";
import { planRemoval, removeWorktree } from "./removal.ts";
import { settingIn } from "./settings.ts";
import { Setups } from "./setups.ts";
import { listWorktrees, WorktreeMaker } from "./worktrees.ts";

const GATHER_MS = 150;

export default (({ peer, store, signal }) => {
  const git = new Git(() => peer.ask(services, "environment", {}));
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
  const setups: Setups = new Setups(peer, git, changed);
  const maker = new WorktreeMaker(git, store);
  const gitFolders = new GitFolders(() => {
    revision++;
    changed();
  });
  signal.addEventListener("abort", () => {
    gitFolders.close();
    setups.forget();
    clearTimeout(gathering);
  });

  let last: Promise<unknown> = Promise.resolve();
  /** Changes to repositories run one after another, so that each one's checks still hold as it acts. */
  const inTurn = <Result>(work: () => Promise<Result>): Promise<Result> => {
    const result = last.then(work);
    last = result.catch(() => {});
    return result;
  };
  const refuseWhileWorking = async (root: string): Promise<void> => {
    const { rows } = await peer.ask(threads, "list", { limit: 500, children: true });
    const busy = rows.find(({ cwd, status }) => isWithin(cwd, root) && ["running", "waiting"].includes(status));
    if (busy) throw new Refusal("busy", `“${busy.title}” is working in ${root}. Wait for it, or stop it.`);
  };

  const served = serve(
    workspace.protocol,
    {
      "make-folder": ({ thread, cwd, text, choice }) =>
        inTurn(async () => {
          const prepared = !(await setups.areWanted(cwd));
          const folder = await maker.make({ thread, cwd: await real(cwd), text, base: choice.base });
          // An earlier worktree of that name may have been removed by hand.
          setups.forget(folder);
          return { cwd: folder, prepared };
        }),
      "discard-folder": ({ thread }) => inTurn(() => maker.discardOf(thread)),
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
      switch: ({ cwd, branch, kind }) =>
        inTurn(async () => {
          const checkout = await requireCheckout(git, await real(cwd));
          if (kind !== "new") await refuseWhileWorking(checkout.root);
          await switchBranch(git, checkout, branch, kind);
        }),
      worktrees: async ({ cwd }) => listWorktrees(git, await real(projectOf(cwd))),
      "plan-merge": async ({ cwd }) => planMerge(git, await real(cwd)),
      merge: ({ cwd, ...shown }) =>
        inTurn(async () => {
          const { root } = await requireCheckout(git, await real(projectOf(cwd)));
          await refuseWhileWorking(root);
          await merge(git, await real(cwd), shown);
        }),
      async "plan-removal"({ cwd }) {
        await refuseWhileWorking(cwd);
        return planRemoval(git, cwd);
      },
      remove: ({ cwd, ignored }) =>
        inTurn(async () => {
          await refuseWhileWorking(cwd);
          await removeWorktree(git, cwd, ignored);
          setups.forget(cwd);
          await maker.forget(cwd);
          await peer.ask(threads, "relocate", { from: cwd, to: projectOf(cwd) }).catch((error: unknown) => {
            const hadNoThreads = error instanceof Refusal && error.code === "not-found";
            if (!hadNoThreads) throw error;
          });
        }),
      async clone({ id, source, parent }) {
        const running = { progress: "", cancel: new AbortController() };
        const said = (text: string): void => {
          running.progress = /([A-Z][a-z]+ [a-z]+: +\d+%)[^%]*$/.exec(text)?.[1] ?? running.progress;
          changed();
        };
        clones.set(id, running);
        try {
          const ended = AbortSignal.any([signal, running.cancel.signal]);
          return await clone(git, source, await real(parent), { said, signal: ended });
        } finally {
          clones.delete(id);
        }
      },
      "cancel-clone": ({ id }) => clones.get(id)?.cancel.abort(),
      icon: async ({ cwd }) => iconOf(await real(projectOf(cwd)), settingIn(await settings(cwd), "icon")),
      scripts: async ({ cwd }) => settingIn(await settings(cwd), "scripts"),
      editors: async () => [...(await findEditors(peer)).keys()],
      "open-in": async ({ cwd, editor }) => openIn(peer, editor, await real(cwd)),
    },
    feed,
  );
  return [actors.of(() => served)];
}) satisfies HostPart;
