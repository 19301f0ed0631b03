import { existsSync, readFileSync } from "node:fs";
import { type FileHandle, mkdir, open, readdir, realpath, rename, rm, symlink, writeFile } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { download, type Watcher } from "./download.ts";
import { type InstalledServer, installedServer } from "./protocol.ts";
import type { Release } from "./release.ts";

const RECEIPT = ".tau-release.json";

/** The server on disk. Its folder is a link into `releases`, so that one rename puts a whole release in its place. */
export class ServerFolder {
  readonly executable: string;
  readonly #link: string;
  readonly #releases: string;
  #staged: { archive: FileHandle; folder: string } | undefined;

  constructor(executable: string) {
    this.executable = executable;
    this.#link = dirname(executable);
    this.#releases = join(dirname(this.#link), "releases");
  }

  get installed(): InstalledServer | undefined {
    const receipt = join(this.#link, RECEIPT);
    if (!existsSync(this.executable) || !existsSync(receipt)) return undefined;
    return installedServer.safeParse(JSON.parse(readFileSync(receipt, "utf8"))).data;
  }

  async download(release: Release, offline: boolean, watcher: Watcher): Promise<void> {
    const folder = join(this.#releases, crypto.randomUUID());
    await mkdir(this.#releases, { recursive: true });
    this.#staged = { folder, archive: await open(`${folder}.zip`, "wx+") };
    // An open file without a name is removed when this process ends, however it ends.
    await rm(`${folder}.zip`);
    await download(release, this.#staged.archive, offline, watcher);
  }

  async unpack({ version, sha256 }: Release, watcher: Watcher): Promise<void> {
    const { archive, folder } = this.#requireStaged();
    await (await import("./unpack.ts")).unpack(archive, folder, basename(this.executable), watcher);
    await writeFile(join(folder, RECEIPT), JSON.stringify({ version, sha256 }), { flush: true });
  }

  async replace(): Promise<void> {
    const { folder } = this.#requireStaged();
    await symlink(relative(dirname(this.#link), folder), `${folder}.link`);
    await rename(`${folder}.link`, this.#link);
  }

  remove(): Promise<void> {
    return rm(this.#link, { force: true });
  }

  /** Gives up a release that is not in place yet. */
  async close(): Promise<void> {
    await this.#staged?.archive.close();
    this.#staged = undefined;
  }

  /** Deletes all but the release in use. */
  async tidy(): Promise<void> {
    await this.close();
    if (!existsSync(this.#releases)) return;
    const inUse = existsSync(this.#link) ? basename(await realpath(this.#link)) : undefined;
    for (const name of await readdir(this.#releases))
      if (name !== inUse) await rm(join(this.#releases, name), { recursive: true, force: true });
  }

  #requireStaged(): { archive: FileHandle; folder: string } {
    if (!this.#staged) throw new Error("Nothing has been downloaded.");
    return this.#staged;
  }
}
