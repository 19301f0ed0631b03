import { hash } from "node:crypto";
import { basename, join, relative, sep } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import { peerOn, Refusal } from "tau/kit";
import { Folder, type Git, services } from "tau/kit/host";
import type { Peer } from "../common/api.ts";
import { download, upload } from "./blobs.ts";
import { receiver } from "./protocol.ts";

const SLOW = { deadlineMs: 1_800_000 };

/** Folders are made one at a time on each remote host, so that a history is sent once. */
const queues = new Map<string, LimitFunction>();

function withBundleFile<Result>(work: (path: string) => Promise<Result>): Promise<Result> {
  return Folder.withTemporary("bundle", (folder) => work(join(folder, "work.bundle")));
}

export interface RemotePlace {
  readonly machine: string;
  /** The top of the checkout here. */
  readonly root: string;
  /** Names the folder, as its thread's id does. */
  readonly folder: string;
}

/** A worktree on a remote host. Commits travel as Git bundles over the link, so no shared Git remote is needed. */
export class RemoteFolder {
  /** The peer for the remote host. */
  readonly peer: Peer;
  readonly #home: Peer;
  readonly #git: Git;
  readonly #place: RemotePlace;

  constructor(peer: Peer, git: Git, place: RemotePlace) {
    this.peer = peerOn(peer, place.machine);
    this.#home = peer;
    this.#git = git;
    this.#place = place;
  }

  /** Returns the remote folder that corresponds to `cwd`, at that commit. A repeat gets the same one. */
  make(cwd: string, commit: string): Promise<string> {
    const { machine, root } = this.#place;
    const queue = queues.get(machine) ?? pLimit(1);
    queues.set(machine, queue);
    const made = queue(() => this.#make(cwd, commit));
    return made.then((top) => [top, ...relative(root, cwd).split(sep).filter(Boolean)].join("/"));
  }

  /** Fetches all that was done there, committed or not, and gives its commit. Nothing here points at that yet. */
  async fetch(message: string): Promise<string> {
    const { root, folder } = this.#place;
    const { commit, bundle } = await this.peer.ask(receiver, "pack", { folder, message });
    if (!bundle) return commit;
    await withBundleFile(async (path) => {
      await download(this.peer, bundle, path);
      await this.#git.runWithoutHooks(root, ["bundle", "unbundle", path], SLOW);
    });
    await this.#git.runWithoutHooks(root, ["rev-list", "--quiet", "--objects", commit, "--not", "--all"], SLOW);
    return commit;
  }

  /** Fast-forwards a local branch to a fetched commit, or else makes another branch. Returns the branch used. */
  async advanceBranch(branch: string, commit: string): Promise<string> {
    const move = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", ".", `${commit}:refs/heads/${branch}`];
    if ((await this.#git.runWithoutHooks(this.#place.root, move, { also: [1, 128] })).code === 0) return branch;
    const other = `${branch}-${commit.slice(0, 7)}`;
    await this.#git.runWithoutHooks(this.#place.root, ["update-ref", `refs/heads/${other}`, commit]);
    return other;
  }

  /** `cwd` is the folder there. */
  async run(script: string, cwd: string, signal: AbortSignal): Promise<{ output: string; problem?: string }> {
    const id = crypto.randomUUID();
    signal.addEventListener("abort", () => this.peer.send(receiver, "cancel", { id }));
    return this.peer.ask(receiver, "run", { folder: this.#place.folder, id, cwd, script });
  }

  release(): Promise<void> {
    return this.peer.ask(receiver, "release", { folder: this.#place.folder });
  }

  async #make(cwd: string, commit: string): Promise<string> {
    const { root, folder } = this.#place;
    const git = this.#git;
    if ((await this.#home.ask(services, "policy", { cwd })).network !== "any")
      throw new Refusal("forbidden", "This project may not reach the network, so it stays on this machine.");
    if ((await git.runWithoutHooks(root, ["rev-parse", "--is-shallow-repository"])).text.startsWith("true"))
      throw new Refusal("invalid", `${root} is a shallow clone. Run \`git fetch --unshallow\` there first.`);
    const project = Folder.projectOf(root);
    const name =
      basename(project)
        .replaceAll(/^\W|[^\w.-]/g, "_")
        .slice(0, 50) || "project";
    const repository = { key: hash("sha256", project), name };

    const known = await this.peer.ask(receiver, "known-commits", { repository });
    const limits = known.map((id) => `^${id}\n`).join("");
    const lacking = ["rev-list", "--ignore-missing", "-1", commit, "--stdin"];
    const isThere = (await git.runWithoutHooks(root, lacking, { input: limits })).text === "";
    const send = async (path: string): Promise<string> => {
      // A bundle is made of refs alone.
      const ref = `refs/tau/outgoing/${folder}`;
      await git.runWithoutHooks(root, ["update-ref", ref, commit]);
      await git
        .runWithoutHooks(root, ["bundle", "create", "--quiet", path, "--ignore-missing", ref, "--stdin"], {
          ...SLOW,
          input: limits,
        })
        .finally(() => git.runWithoutHooks(root, ["update-ref", "-d", ref]));
      return upload(this.peer, path);
    };
    const bundle = isThere ? undefined : await withBundleFile(send);
    return this.peer.ask(receiver, "make-folder", { folder, repository, commit, bundle });
  }
}
