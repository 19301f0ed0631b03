import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { kitsForReaders } from "../../../machines/host/for-readers.ts";
import type { Inspect } from "../../../machines/inspection/actor-tree.ts";
import { isTheme } from "../../../machines/kit/permissions.ts";
import { isSwitchedOn, switchKeyOf } from "../../../machines/kit/switch.ts";
import { type KitInfo, type KitList, kits } from "../../../machines/protocol/kits.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import type { BrokenPart } from "../../../machines/protocol/tools.ts";
import { RedactedFeed } from "../../../transports/redacted-feed.ts";
import { nobodyAt, serve, type Served } from "../../../transports/served.ts";
import { isWithin, resolveFolder } from "../../system/folders.ts";
import { projectOf } from "../../system/worktree-folders.ts";
import { builtName } from "./build.ts";
import { writeCliParts } from "./cli-parts.ts";
import { Kit } from "./kit.ts";
import { kitsFolderOf, PackageRegistry, type PackageRegistryOptions } from "./package-registry.ts";
import type { Package } from "./package.ts";
import type { PartLink } from "./part-link.ts";
import type { KitRecord } from "./records.ts";
import type { KitDependencies } from "./start-part.ts";
import { watchFolders } from "./watch-folders.ts";

export interface KitsOptions extends PackageRegistryOptions, KitDependencies {
  readonly safe: boolean;
  readonly cliPartsFile: string;
  readonly disabled: () => readonly string[];
  readonly enabled: () => readonly string[];
  readonly setDisabled: (ids: readonly string[]) => Promise<void>;
  readonly watching: () => boolean;
  readonly inspect: Inspect;
  /** Called when what kits add to Pi may have changed. */
  readonly changed: () => void;
  /** The list of kits has changed. */
  readonly listed: () => void;
}

/** With more projects than this, one that has no allowed kit is no longer watched for kits. */
const KEPT_PROJECTS = 8;

export const appliesIn = (cwd: string | undefined, { project }: { project?: string }): boolean =>
  project === undefined || (cwd !== undefined && isWithin(projectOf(cwd), project));

/** Decides which kits may run, sends that to their actors, and shows clients the list. */
export class Kits {
  readonly served: Served;
  readonly #options: KitsOptions;
  readonly #registry: PackageRegistry;
  readonly #kits = new Map<string, Kit>();
  /** Changes are handled in one batch, since all kits change at a start. */
  readonly #changed = new Set<Kit>();
  readonly #feed = new RedactedFeed((): KitList => this.#list, kitsForReaders);
  #list: KitList = { kits: [], unusable: [] };
  readonly #scans = pLimit(1);
  #isScanned = false;
  #watched: { folders: string[]; stop(): void } | undefined;

  constructor(options: KitsOptions) {
    this.#options = options;
    this.#registry = new PackageRegistry(options);
    this.served = serve(
      kits.protocol,
      {
        look: ({ project }) => this.#look(projectOf(resolveFolder(project))),
        install: async ({ source, link = false }) => {
          const folder = await this.#registry.install(source, link);
          await this.rescan((other) => other === folder);
          return this.#settledInfo((kit) => kit.folder === folder);
        },
        grant: ({ id, approvalHash }) => this.#grant(id, approvalHash),
        remove: async ({ folder }) => {
          const id = await this.#registry.remove(folder);
          await this.rescan(() => false);
          if (id === undefined) return;
          await rm(join(options.builds, id), { recursive: true, force: true });
          if (options.disabled().includes(id))
            await options.setDisabled(options.disabled().filter((off) => off !== id));
        },
        restart: ({ id }) => this.#kits.get(id)?.actor.send({ type: "restart" }),
      },
      this.#feed,
    );
    this.#apply();
    void this.rescan(() => false);
  }

  /** Returns the kits that apply in a project, or everywhere. It starts their host parts first, except for lazy ones. */
  async in(cwd: string | undefined, { start = true } = {}): Promise<Kit[]> {
    await this.#scanned();
    const counting = [...this.#kits.values()].filter((kit) => appliesIn(cwd, kit.package));
    await Promise.all(counting.map((kit) => kit.settled({ start: start && !kit.package.manifest.lazy })));
    return counting;
  }

  /** The kits of every folder, whatever their state. */
  get all(): Kit[] {
    return [...this.#kits.values()];
  }

  isBundled(id: string): boolean {
    return this.#kits.get(id)?.package.origin === "bundled";
  }

  /** An installed kit counts as on until the first scan has looked for it. */
  isOn(id: string): boolean {
    const kit = this.#kits.get(id);
    return kit ? kit.on || kit.actor.getSnapshot().matches("building") : !this.#isScanned;
  }

  /** Returns an enabled kit that is allowed to gate calls in that folder, but cannot do so now. */
  missingGate(cwd: string): string | undefined {
    const { safe, records, disabled } = this.#options;
    const isMissing = ({ id, folder }: KitRecord): boolean => {
      const kit = this.#kits.get(id);
      if (kit?.package.folder === folder) return !kit.on;
      return this.#registry.unusable.some((broken) => broken.folder === folder);
    };
    const wanted = records.all().filter((kit) => kit.gates && appliesIn(cwd, kit) && !disabled().includes(kit.id));
    return safe ? undefined : wanted.find(isMissing)?.id;
  }

  /** `script` identifies the version that was loaded, since a newer one may have been built since. */
  piPartBroke({ id, script, reason }: BrokenPart): void {
    const kit = this.#kits.get(id);
    if (script === (kit?.built && join(kit.built, builtName("pi")))) kit?.actor.send({ type: "broke", reason });
  }

  get list(): KitList {
    return this.#list;
  }

  /** `path` is `<id>` or `<id>/…`. */
  async actorAt(path: string): Promise<Served> {
    const [, id = "", rest = ""] = /^([^/]*)\/?(.*)$/s.exec(path) ?? [];
    if (!this.#kits.has(id)) await this.#scanned();
    return this.#kits.get(id)?.actorAt(rest) ?? nobodyAt(`kit/${path}`);
  }

  /** Starts that kit's host part if it is not running. */
  async linkTo(id: string): Promise<PartLink> {
    if (!this.#kits.has(id)) await this.#scanned();
    const kit = this.#kits.get(id);
    await kit?.settled({ start: true });
    if (!kit?.link) throw new Refusal("not-found", `The extension ${kit?.package.manifest.name ?? id} is turned off.`);
    return kit.link;
  }

  /** The file behind `/kits/<id>/<version>/<name>`, for an enabled kit. Only the files for the page are served. */
  fileFor(address: string): string | undefined {
    const [, id = "", version, name = ""] =
      /^\/kits\/([^/]+)\/(\w+)\/(view\.mjs|styles\.css|[\w-]+\.(?:woff2|png|jpg|webp|svg))(\?|$)/.exec(address) ?? [];
    const { on, built } = this.#kits.get(id) ?? {};
    return on && built && basename(built) === version ? join(built, name) : undefined;
  }

  settingsChanged(): void {
    this.#apply();
    this.#watch();
  }

  rescan(isStale: (folder: string) => boolean): Promise<void> {
    const scanned = this.#scans(async () => {
      await this.#registry.scan(isStale);
      this.#isScanned = true;
      this.settingsChanged();
    });
    scanned.catch((error: unknown) => this.#options.log.error("The kits could not be read", { error }));
    return scanned;
  }

  /** Reads every kit again, and gives those that have failed another start. */
  async reload(): Promise<void> {
    await this.rescan(() => true);
    for (const { actor } of this.#kits.values()) actor.send({ type: "restart" });
    await this.in(undefined, { start: false });
  }

  /** Resolves once the scans that have been asked for so far are over. */
  #scanned(): Promise<void> {
    return this.#scans(() => {});
  }

  async #look(project: string): Promise<void> {
    const { projects } = this.#registry;
    const granted = new Set(this.#options.records.all().map((record) => record.project));
    projects.delete(project);
    for (const other of projects)
      if (projects.size >= KEPT_PROJECTS + granted.size && !granted.has(other)) projects.delete(other);
    projects.add(project);
    await this.rescan(() => false);
  }

  async #grant(id: string, approvalHash: string): Promise<KitInfo> {
    const folder = this.#registry.packages.get(id)?.folder;
    if (folder === undefined) throw new Refusal("not-found", `There is no installed kit ${id}.`);
    await this.rescan((other) => other === folder);
    const found = this.#registry.packages.get(id);
    if (found?.approvalHash !== approvalHash || found.folder !== folder)
      throw new Refusal("invalid", `${id} has changed since it was shown to you. Review it again.`);
    const gates = found.manifest.permissions.includes("gates");
    this.#options.records.put({ folder, origin: found.origin, project: found.project, id, approvalHash, gates });
    this.#apply();
    return this.#settledInfo((kit) => kit.folder === folder);
  }

  async #settledInfo(isIt: (kit: KitInfo) => boolean): Promise<KitInfo> {
    const kit = this.#kits.get(this.#list.kits.find(isIt)?.manifest.id ?? "");
    await kit?.settled({ start: true });
    const info = this.#list.kits.find(isIt);
    if (!info) throw new Refusal("not-found", "The extension has been removed.");
    return info;
  }

  #isGranted({ origin, folder, approvalHash, manifest }: Package): boolean {
    // A project's stylesheet comes with a clone, and could disguise an approval.
    if (origin === "bundled" || (origin !== "project" && isTheme(manifest))) return true;
    return this.#options.records.at(folder)?.approvalHash === approvalHash;
  }

  #apply(): void {
    const { safe, disabled, enabled, inspect } = this.#options;
    const { packages } = this.#registry;
    const switches = { "extensions.disabled": disabled(), "extensions.enabled": enabled() };
    for (const [id, kit] of this.#kits) {
      if (packages.has(id)) continue;
      this.#kits.delete(id);
      kit.actor.stop();
    }
    for (const [id, found] of packages) {
      const known = this.#kits.get(id);
      const kit = known ?? new Kit(found, this.#options);
      if (!known) {
        this.#kits.set(id, kit);
        inspect(`kits/${id}`, kit.actor);
        kit.actor.start().subscribe(() => this.#kitChanged(kit));
      }
      const key = switchKeyOf(found);
      const isAllowed = !safe && isSwitchedOn(key, switches[key], id) && this.#isGranted(found);
      const { version } = kit.actor.getSnapshot().context;
      kit.package = found;
      if (isAllowed && version !== found.version) kit.actor.send({ type: "allowed", version: found.version });
      else if (!isAllowed && version !== undefined) kit.actor.send({ type: "withdrawn" });
    }
    this.#publish();
  }

  #kitChanged(changed: Kit): void {
    if (this.#changed.size === 0) queueMicrotask(() => this.#applyChanges());
    this.#changed.add(changed);
  }

  #applyChanges(): void {
    const changed = [...this.#changed];
    this.#changed.clear();
    // An installed kit starts at once, so that its author sees a fault as it is saved.
    for (const {
      actor,
      package: { manifest, origin },
    } of changed)
      if (origin !== "bundled" && manifest.host && !manifest.lazy && actor.getSnapshot().matches("ready"))
        actor.send({ type: "needed" });
    this.#publish();
  }

  #infoOf(kit: Kit): KitInfo {
    const { manifest, origin, folder, project, approvalHash } = kit.package;
    const snapshot = kit.actor.getSnapshot();
    const isGranted = this.#isGranted(kit.package);
    const working =
      snapshot.matches("building") && origin !== "bundled" ? "starting" : snapshot.matches("failed") ? "failed" : "on";
    const status = !isGranted ? "ungranted" : snapshot.matches("halted") ? "off" : working;
    const address = (part: "view" | "styles"): string | undefined =>
      manifest[part] && `/kits/${manifest.id}/${basename(kit.built ?? "")}/${builtName(part)}`;
    return {
      manifest,
      origin,
      folder,
      project,
      status,
      isTheme: isTheme(manifest),
      approvalHash,
      problem: snapshot.context.reason,
      changed: !isGranted && this.#options.records.at(folder)?.approvalHash !== undefined,
      built: kit.built && kit.on ? { script: address("view"), styles: address("styles") } : undefined,
    };
  }

  #listCliParts(): void {
    try {
      if (this.#isScanned) writeCliParts(this.#options.cliPartsFile, [...this.#kits.values()]);
    } catch (error) {
      this.#options.log.error("The commands of installed kits could not be listed", { error });
    }
  }

  #publish(): void {
    this.#listCliParts();
    const list = { kits: [...this.#kits.values()].map((kit) => this.#infoOf(kit)), unusable: this.#registry.unusable };
    if (isDeepStrictEqual(list, this.#list)) return;
    const inPi = ({ kits: listed }: KitList): unknown =>
      listed
        .filter(({ manifest, status }) => manifest.pi && status === "on")
        .map(({ manifest, built }) => [manifest.id, built]);
    const before = this.#list;
    this.#feed.publish((this.#list = list));
    if (before.kits.length > 0) this.#options.listed();
    if (before.kits.length > 0 && !isDeepStrictEqual(inPi(before), inPi(list))) this.#options.changed();
  }

  /** Nothing is watched until there is an installed kit or a page, so a start from the terminal stays light. */
  #watch(): void {
    const { installed, watching, log } = this.#options;
    const places = this.#registry.places();
    const linked = places.filter(({ origin }) => origin === "linked").map(({ folder }) => folder);
    const isWanted = watching() && (places.length > 0 || this.#registry.projects.size > 0);
    const folders = isWanted
      ? [installed, ...linked, ...[...this.#registry.projects].map(kitsFolderOf)].toSorted()
      : [];
    if (isDeepStrictEqual(folders, this.#watched?.folders ?? [])) return;
    this.#watched?.stop();
    const failed = (error: unknown): void => log.error("Watching the kits failed", { error });
    // A scan logs its own failure.
    const rescan = (isTouched: (folder: string) => boolean): void => void Promise.allSettled([this.rescan(isTouched)]);
    this.#watched = isWanted ? { folders, stop: watchFolders(folders, rescan, failed) } : undefined;
  }
}
