import pLimit from "p-limit";
import { logInPage } from "../../machines/client/device/page-log.ts";
import type { Store } from "../../machines/client/store.ts";
import { isTheme } from "../../machines/kit/permissions.ts";
import { areContributions } from "../../machines/kit/slot.ts";
import { type KitInfo, kits } from "../../machines/protocol/kits.ts";
import { messageOf, Refusal } from "../../machines/protocol/refusal.ts";
import { lockOf } from "../access.ts";
import { closeToast, toast } from "../primitives/toasts.tsx";
import { type Effect, effects } from "../slots.ts";
import { panels, tabKinds } from "../stage/slots.ts";
import type { Workbench } from "../workbench.ts";
import { guarded } from "./guarded.ts";

export interface KitLoader {
  /** Whether this page may load anything of the kit. */
  admits(kit: KitInfo): boolean;
  /** The default export of its view part. */
  view(kit: KitInfo): Promise<unknown>;
  /** Absent if the kit has no styles, or if they are bundled with its view. */
  styles(kit: KitInfo): { loaded: Promise<unknown>; remove(): void } | undefined;
}

interface Added {
  readonly version: string;
  remove(): void;
}

const versionOf = ({ built }: KitInfo): string => JSON.stringify(built ?? "bundled");

/** Keeps the page's registry in step with the kits that the host says are on. No other installed kit is even fetched. */
export class PageKits {
  readonly #workbench: Workbench;
  readonly #loader: KitLoader;
  readonly #failures: Store<ReadonlyMap<string, string>>;
  readonly #added = new Map<string, Added>();
  readonly #told = new Set<string>();
  #toldUnusable = new Set<string>();
  readonly #firstAdded = Promise.withResolvers<void>();
  #project: string | undefined;
  readonly #updates = pLimit(1);

  constructor(workbench: Workbench, loader: KitLoader, failures: Store<ReadonlyMap<string, string>>) {
    this.#workbench = workbench;
    this.#loader = loader;
    this.#failures = failures;
    workbench.project.subscribe(() => this.#projectChanged());
    workbench.onlyTheme.subscribe(() => this.#follow());
    workbench.kits.subscribe((event) => {
      // A snapshot may come from a new host, which has not scanned the project yet.
      if (!event) this.#look();
      this.#follow();
    });
    this.#follow();
  }

  /** Resolves once the kits of the host's first list are in the registry. */
  get loaded(): Promise<void> {
    return this.#firstAdded.promise;
  }

  /** A project's own kits apply only in that project. */
  #projectChanged(): void {
    const project = this.#workbench.project.current;
    if (project === undefined || project === this.#project) return;
    this.#project = project;
    this.#look();
    this.#follow();
  }

  #look(): void {
    // A folder that is gone has no kits, and the thread says so itself.
    if (this.#project !== undefined && !lockOf(this.#workbench))
      this.#workbench.peer
        .ask(kits, "look", { project: this.#project })
        .catch(Refusal.ignore("not-found", "invalid"))
        .catch(logInPage("The project's kits could not be looked up"));
  }

  #listed(): KitInfo[] {
    const { current } = this.#workbench.kits;
    const counts = ({ project, manifest }: KitInfo): boolean =>
      (project === undefined || `${this.#project}/`.startsWith(`${project}/`)) &&
      (!isTheme(manifest) || (this.#workbench.onlyTheme.current ?? manifest.id) === manifest.id);
    return current.status === "ready"
      ? current.state.kits.filter((kit) => counts(kit) && this.#loader.admits(kit))
      : [];
  }

  #follow(): void {
    this.#updates(async () => {
      const isKnown = this.#workbench.kits.current.status === "ready";
      const listed = this.#listed();
      listed.forEach((kit) => this.#report(kit));
      this.#reportUnusable();
      // A kit that is being rebuilt stays as it is until the build ends.
      const stays = (id: string): boolean =>
        listed.some(({ manifest, status }) => manifest.id === id && (status === "on" || status === "starting"));
      for (const id of this.#added.keys())
        if (!stays(id)) this.#remove(id, listed.find(({ manifest }) => manifest.id === id)?.status);
      const wanted = listed.filter(
        (kit) => kit.status === "on" && this.#added.get(kit.manifest.id)?.version !== versionOf(kit),
      );
      // Fetched together, and added in the host's order.
      for (const add of await Promise.all(wanted.map((kit) => this.#load(kit)))) add();
      if (isKnown) this.#firstAdded.resolve();
    }).catch(logInPage("The page's kits could not be brought up to date"));
  }

  async #load(kit: KitInfo): Promise<() => void> {
    const { id, view } = kit.manifest;
    const sheet = this.#loader.styles(kit);
    const [loading] = await Promise.allSettled([view === undefined ? [] : this.#loader.view(kit), sheet?.loaded]);
    return () => {
      const undo: (() => unknown)[] = [() => sheet?.remove()];
      const remove = (): void =>
        undo.splice(0).forEach((step) => void Promise.try(step).catch((error: unknown) => this.#failed(kit, error)));
      const stop = (error: unknown): void => {
        if (undo.length === 0) return;
        remove();
        this.#failed(kit, error);
      };
      this.#added.get(id)?.remove();
      this.#added.set(id, { version: versionOf(kit), remove });
      this.#failures.set(new Map([...this.#failures.current].filter(([other]) => other !== id)));
      try {
        if (loading.status === "rejected") throw loading.reason;
        if (!areContributions(loading.value))
          throw new Error("Its view's default export must be a list of contributions.");
        const contributions = loading.value.map((given) =>
          guarded(given, (error) => queueMicrotask(() => stop(error))),
        );
        undo.unshift(this.#workbench.registry.add(id, contributions));
        for (const { slot, value } of contributions)
          if (slot === effects) undo.unshift((value as Effect)(this.#workbench));
      } catch (error) {
        stop(error);
      }
    };
  }

  /** Removing a kit closes its tabs. A kit that has failed or awaits a new grant keeps them, since it may return. */
  #remove(id: string, status: KitInfo["status"] | undefined): void {
    const { registry, stages, kits: list } = this.#workbench;
    const offered = (): string[] => [
      ...registry.read(panels).map((panel) => `panel ${panel.id}`),
      ...registry.read(tabKinds).map(({ kind }) => `extension ${kind}`),
    ];
    const before = new Set(offered());
    this.#added.get(id)?.remove();
    this.#added.delete(id);
    const isListed =
      list.current.status === "ready" && list.current.state.kits.some(({ manifest }) => manifest.id === id);
    const isSafe = this.#workbench.host.current.status === "ready" && this.#workbench.host.current.state.safe;
    if (isSafe || (isListed && status !== "off")) return;
    const gone = before.difference(new Set(offered()));
    stages.drop((target) =>
      gone.has(
        `${target.kind} ${target.kind === "panel" ? target.panel : target.kind === "extension" ? target.tabKind : ""}`,
      ),
    );
  }

  #failed({ manifest: { id, name } }: KitInfo, error: unknown): void {
    this.#failures.set(new Map(this.#failures.current).set(id, messageOf(error)));
    toast(`The extension ${name} has stopped in this page: ${messageOf(error)}`, { level: "error" });
  }

  /** A kit whose manifest has broken is no longer listed, and would otherwise just disappear. */
  #reportUnusable(): void {
    const { kits: list } = this.#workbench;
    if (list.current.status !== "ready") return;
    const texts = list.current.state.unusable.flatMap(({ id, problem }) =>
      id === undefined ? [] : `The extension ${id} cannot be loaded. ${problem}`,
    );
    const now = new Set(texts);
    this.#toldUnusable.difference(now).forEach((text) => closeToast(text));
    now.difference(this.#toldUnusable).forEach((text) => toast(text, { level: "error" }));
    this.#toldUnusable = now;
  }

  #report({ manifest: { id, name }, status, problem, changed }: KitInfo): void {
    const text =
      status === "failed"
        ? `The extension ${name} has stopped. ${problem}`
        : status === "ungranted" && changed
          ? `The extension ${name} has changed, and stays off until you allow it again.`
          : undefined;
    if (text === undefined) return void this.#told.delete(id);
    if (this.#told.has(id)) return;
    this.#told.add(id);
    toast(text, {
      level: status === "failed" ? "error" : "warning",
      action: { label: "Show", run: () => this.#workbench.navigation.openSettings(`extensions/${id}`) },
    });
  }
}
