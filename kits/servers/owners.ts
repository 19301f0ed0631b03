// Notices when the folder or the thread of a running process goes away.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { threads } from "tau/kit";
import { Folder } from "tau/kit/host";
import type { Peer } from "../common/api.ts";
import type { KitHost } from "../common/host-api.ts";
import { isInWorktree, rootOf } from "./port-blocks.ts";

export interface OwnerListener {
  folderGone(cwd: string): void;
  threadsTrashed(ids: ReadonlySet<string>): Promise<void>;
}

/** Watches nothing while no process is listed. */
export class OwnerWatch {
  readonly #host: Pick<KitHost, "peer" | "logged">;
  readonly #listener: OwnerListener;
  readonly #folders = new Map<string, { check(): void; stop(): void }>();
  #threads: Pick<ReturnType<Peer["watch"]>, "close"> | undefined;

  constructor(host: Pick<KitHost, "peer" | "logged">, listener: OwnerListener) {
    this.#host = host;
    this.#listener = listener;
  }

  follow(folders: ReadonlySet<string>): void {
    for (const [cwd, watch] of this.#folders) {
      if (folders.has(cwd)) continue;
      watch.stop();
      this.#folders.delete(cwd);
    }
    for (const cwd of folders) if (!this.#folders.has(cwd)) this.#folders.set(cwd, this.#watchFolder(cwd));
    // A process may be listed only after its folder has gone.
    for (const watch of this.#folders.values()) queueMicrotask(() => watch.check());
    if (folders.size > 0) this.#threads ??= this.#watchThreads();
    else {
      this.#threads?.close();
      this.#threads = undefined;
    }
  }

  #watchFolder(cwd: string): { check(): void; stop(): void } {
    const root = existsSync(cwd) ? rootOf(cwd) : cwd;
    // A server that writes a cache can keep a removed worktree's folder in existence, but not its link to Git.
    const paths = existsSync(cwd) && isInWorktree(cwd) ? [root, join(root, ".git")] : [root];
    const changed = (): void => (paths.every((path) => existsSync(path)) ? undefined : this.#listener.folderGone(cwd));
    const failed = (error: unknown): unknown =>
      existsSync(root) && this.#host.logged(`The removal of ${root} cannot be watched for`)(error);
    const stops = paths.map((path) => Folder.watch(dirname(path), { names: [basename(path)], changed, failed }));
    return {
      check: changed,
      stop: () => {
        for (const stop of stops) stop();
      },
    };
  }

  #watchThreads(): Pick<ReturnType<Peer["watch"]>, "close"> {
    const { peer, logged } = this.#host;
    const list = peer.watch(threads);
    list.subscribe((event) => {
      // A snapshot may stand for a removal that was never sent.
      if (event && event.type !== "row-removed" && event.type !== "rows-replaced") return;
      peer
        .ask(threads, "trashed", {})
        .then((trashed) => this.#listener.threadsTrashed(new Set(trashed.map(({ id }) => id))))
        .catch(logged("The processes of deleted threads could not be stopped"));
    });
    return list;
  }
}
