import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { basename, join, relative, sep } from "node:path";
import type { Manifest } from "../../../machines/kit/manifest.ts";
import type { KitList } from "../../../machines/protocol/kits.ts";
import { messageOf, Refusal } from "../../../machines/protocol/refusal.ts";
import { resolveFolder } from "../../system/folders.ts";
import { fetchPackage, parseSource } from "./fetch.ts";
import { foldersIn, type Package, type Place, readPackage } from "./package.ts";
import type { KitRecords } from "./records.ts";

export interface PackageRegistryOptions {
  readonly bundled: readonly Manifest[];
  /** ~/.tau/kits */
  readonly installed: string;
  readonly records: KitRecords;
  /** A kit may have been written or edited in its folder. */
  readonly saveCopy: (folder: string, title: string) => Promise<void>;
  readonly environment: () => Promise<NodeJS.ProcessEnv>;
}

export const kitsFolderOf = (project: string): string => join(project, ".tau", "kits");

/** Every package that the host knows of, whether or not it may run. */
export class PackageRegistry {
  packages = new Map<string, Package>();
  unusable: KitList["unusable"] = [];
  /** The projects whose own kits are listed. */
  readonly projects = new Set<string>();
  readonly #options: PackageRegistryOptions;
  readonly #read = new Map<string, Package | Error>();

  constructor(options: PackageRegistryOptions) {
    this.#options = options;
    for (const { project } of options.records.all()) if (project !== undefined) this.projects.add(project);
    this.packages = this.#bundled();
  }

  /** Allowed kits come first, so that a new kit with the same id cannot replace one. */
  places(): Place[] {
    const { installed, records } = this.#options;
    const known = records.all();
    const found: Place[] = [
      ...known.filter(({ origin }) => origin === "linked").map(({ folder, origin }) => ({ folder, origin })),
      ...foldersIn(installed).map((folder) => ({ folder, origin: "installed" as const })),
      ...[...this.projects].flatMap((project) =>
        foldersIn(kitsFolderOf(project)).map((folder) => ({ folder, project, origin: "project" as const })),
      ),
    ];
    const isGranted = ({ folder }: Place): number =>
      Number(known.some((record) => record.folder === folder && record.approvalHash));
    return found
      .filter(({ folder }, at) => found.findIndex((other) => other.folder === folder) === at)
      .toSorted((a, b) => isGranted(b) - isGranted(a));
  }

  /** Reads the folders that `isStale` picks again, and any that are new. */
  async scan(isStale: (folder: string) => boolean): Promise<void> {
    const packages = this.#bundled();
    const unusable: KitList["unusable"] = [];
    const places = this.places();
    for (const folder of this.#read.keys())
      if (isStale(folder) || places.every((place) => place.folder !== folder)) this.#read.delete(folder);
    for (const place of places) {
      const read =
        this.#read.get(place.folder) ??
        (await readPackage(place).catch((error: unknown) => new Error(messageOf(error))));
      this.#read.set(place.folder, read);
      const problem = read instanceof Error ? read.message : this.#clash(read, packages);
      const id = read instanceof Error ? this.#options.records.at(place.folder)?.id : read.manifest.id;
      if (problem !== undefined)
        unusable.push({ folder: place.folder, problem, id, removable: place.origin !== "project" });
      else if (!(read instanceof Error)) packages.set(read.manifest.id, read);
    }
    [this.packages, this.unusable] = [packages, unusable];
  }

  /** Returns the package's folder. An earlier version stays until the new one is whole. */
  async install(given: string, link: boolean): Promise<string> {
    const { installed, records, environment } = this.#options;
    const source = parseSource(given);
    const from = source.kind === "npm" ? source.name : source.kind === "git" ? source.url : source.path;
    /** An installed package may be replaced only by another version of the same package. */
    const check = async (place: Place, home: (id: string) => string): Promise<string> => {
      const read = await readPackage(place);
      const { id } = read.manifest;
      const holder = (this.packages.get(id) ?? this.unusable.find((broken) => broken.id === id))?.folder;
      const isUpdate = holder === home(id) && (link || records.at(holder)?.source === from);
      const problem =
        holder === undefined
          ? this.#clash(read, this.packages)
          : !isUpdate && `The kit at ${holder} already has the id ${id}. Remove it first.`;
      if (problem) throw new Error(problem);
      return id;
    };
    let staging: string | undefined;
    try {
      if (link) {
        if (source.kind !== "folder") throw new Error("Only a folder can be linked.");
        const place = { folder: resolveFolder(source.path), origin: "linked" as const };
        records.put({ ...place, id: await check(place, () => place.folder) });
        return place.folder;
      }
      await mkdir(installed, { recursive: true });
      staging = await mkdtemp(join(installed, ".fetching-"));
      const fetched = await fetchPackage(source, staging, await environment());
      const id = await check({ folder: fetched, origin: "installed" }, (name) => join(installed, name));
      const folder = join(installed, id);
      await this.#options.saveCopy(folder, `Replaced the extension ${id}`);
      await rename(folder, join(staging, "replaced")).catch(
        (error: NodeJS.ErrnoException) => error.code === "ENOENT" || Promise.reject(error),
      );
      await rename(fetched, folder);
      records.put({ folder, origin: "installed", id, source: from });
      return folder;
    } catch (error) {
      throw new Refusal(
        error instanceof Refusal ? error.code : "invalid",
        `${given} was not installed. ${messageOf(error)}`,
      );
    } finally {
      if (staging) await rm(staging, { recursive: true, force: true });
    }
  }

  /** A linked folder and a project's stay where they are. Returns the id that is free again, if one is. */
  async remove(folder: string): Promise<string | undefined> {
    const { installed, records } = this.#options;
    const place = this.places().find((known) => known.folder === folder);
    if (!place) throw new Refusal("not-found", `There is no kit at ${folder}.`);
    const held = [...this.packages.values()].find((known) => known.folder === folder)?.manifest.id;
    const recorded = records.at(folder)?.id ?? "";
    const id = held ?? (recorded === "" || this.packages.has(recorded) ? undefined : recorded);
    const isOwn = place.origin === "installed" && !relative(installed, folder).includes(sep);
    if (isOwn) await this.#options.saveCopy(folder, `Removed the extension ${id ?? basename(folder)}`);
    records.forget(folder, id);
    if (isOwn) await rm(folder, { recursive: true, force: true });
    return id;
  }

  #clash({ manifest: { id } }: Package, packages: ReadonlyMap<string, Package>): string | undefined {
    const other = packages.get(id);
    if (other?.origin === "bundled" || id.startsWith("tau."))
      return `The id ${id} is reserved for Tau's built-in kits.`;
    return other && `The kit at ${other.folder} already has the id ${id}.`;
  }

  #bundled(): Map<string, Package> {
    const asPackage = (manifest: Manifest): Package => ({
      manifest,
      origin: "bundled",
      version: "bundled",
      approvalHash: "",
      files: new Map(),
    });
    return new Map(this.#options.bundled.map((manifest) => [manifest.id, asPackage(manifest)]));
  }
}
