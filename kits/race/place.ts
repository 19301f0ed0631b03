import { existsSync } from "node:fs";
import { threads } from "tau/kit";
import type { GitContext } from "tau/kit/git";
import type { Peer } from "../common/api.ts";
import type { KitHost } from "../common/host-api.ts";
import { type CheckResult, runCheck } from "../goals/host-api.ts";
import { RemoteFolder } from "../remote-work/api.ts";
import { tearDown, teardownScriptOf } from "../workspace/host-api.ts";
import { inWorktree, type OwnFolder } from "../workspace/protocol.ts";
import type { StoredRace, Work } from "./stored.ts";

/** Where an entrant works: a local worktree, or one on a remote host. */
export interface Place {
  /** The host of its thread. */
  readonly peer: Peer;
  folderToStartIn(): Promise<{ cwd: string; ownFolder?: OwnFolder }>;
  /** Its files as they are now, as a tree of the race's repository. `undefined` where the worktree is gone. */
  tree(): Promise<string | undefined>;
  check(signal: AbortSignal, onOutput: (output: string) => void): Promise<Omit<CheckResult, "passed">>;
  /** Whether its files are not those that were judged. */
  hasChanged(): Promise<boolean>;
  /** Whether any file, ignored or not, has been written since the agent or the check last ran. */
  isEditedByHand(): Promise<boolean>;
  /** A worktree stays if somebody has worked in it since, or if it cannot be torn down. A branch with commits does too. */
  remove(): Promise<void>;
}

export interface PlaceOptions {
  readonly context: GitContext & Pick<KitHost, "clock">;
  readonly race: StoredRace;
  readonly thread: string;
  readonly work: Work;
}

export function placeHere({ context, race: { shown }, thread, work }: PlaceOptions): Place {
  const { git, peer, logged } = context;
  const withRoot = async <Result>(read: (root: string) => Promise<Result>): Promise<Result | undefined> =>
    work.cwd === undefined || !existsSync(work.cwd) ? undefined : read(await git.rootOf(work.cwd));
  const tree = (): Promise<string | undefined> => withRoot((root) => git.at(root).withSnapshot((found) => found));
  return {
    peer,
    tree,
    folderToStartIn: () => Promise.resolve({ cwd: shown.cwd, ownFolder: inWorktree(shown.base) }),
    async check(signal, onOutput) {
      try {
        return await runCheck(context, { cwd: work.cwd ?? "", command: shown.check, thread, signal, onOutput });
      } finally {
        const left = await tree().catch(logged("What a race's check left could not be read"));
        if (left !== undefined) Object.assign(work, { seen: [...work.seen.slice(0, 1), left], seenAt: Date.now() });
      }
    },
    async hasChanged() {
      const now = await tree();
      return now !== undefined && !work.seen.includes(now);
    },
    isEditedByHand: async () => withRoot((path) => git.at(path).isEditedSince(work.seenAt ?? shown.at)).then(Boolean),
    async remove() {
      const seen = { thread, trees: work.seen, at: work.seenAt ?? shown.at, base: shown.base };
      const { cwd = "" } = work;
      await withRoot(async (path) => {
        const script = await teardownScriptOf(context, cwd);
        if (script === undefined) return context.remover.cleanUp(path, seen);
        // The script may run files that the agent wrote. Without its thread, nothing says whether that needs a sandbox.
        if ((await peer.ask(threads, "rows", { ids: [thread] })).length === 0) return false;
        return context.remover
          .cleanUp(path, seen, () => tearDown(context, path, { cwd, script }))
          .catch(logged(`The worktree ${path} was not removed`));
      });
    },
  };
}

export async function placeOn(hostId: string, { context, race, thread, work }: PlaceOptions): Promise<Place> {
  const { git, peer, logged } = context;
  const { root, shown } = race;
  const folder = new RemoteFolder(peer, git, { machine: hostId, root, folder: thread });
  return {
    peer: folder.peer,
    folderToStartIn: async () => ({ cwd: await folder.make(shown.cwd, shown.base) }),
    async tree() {
      const commit = await folder.fetch(shown.title);
      return (await git.runWithoutHooks(root, ["rev-parse", `${commit}^{tree}`])).text.trimEnd();
    },
    check: (signal) => folder.run(shown.check, work.cwd ?? "", signal),
    // Its result has been fetched, so Keep does not wait for a remote host that may be off.
    hasChanged: () => Promise.resolve(false),
    // The remote host checks this itself.
    isEditedByHand: () => Promise.resolve(false),
    // The race's expiry does not wait for it either.
    remove: () =>
      Promise.resolve(void folder.release().catch(logged("An entrant's worktree on another machine was not released"))),
  };
}
