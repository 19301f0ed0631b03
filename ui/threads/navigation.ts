import { createElement } from "react";
import { type Draft, isBlank } from "../../machines/client/composer/drafts.ts";
import { PREFERENCES } from "../../machines/client/device/preferences.ts";
import { startOf } from "../../machines/client/outbox/outbox.ts";
import { Store } from "../../machines/client/store.ts";
import type { KitInfo } from "../../machines/protocol/kits.ts";
import { focusComposer } from "../composer/field.ts";
import { toast } from "../primitives/toasts.tsx";
import { settingsPages } from "../settings/slots.ts";
import type { Route, Workbench } from "../workbench.ts";
import { picking } from "./projects.ts";

/** Moves the page between threads, drafts and Settings. */
export class Navigation {
  /** For each thread with several folders, the one that the user last chose. */
  readonly chosenFolders = new Store<ReadonlyMap<string, string>>(new Map());
  readonly #workbench: Workbench;

  constructor(workbench: Workbench) {
    this.#workbench = workbench;
  }

  /** A phone shows its list, and so no thread. */
  get isOnList(): boolean {
    const { form, sidebarOpen } = this.#workbench;
    return form.current === "phone" && sidebarOpen.current;
  }

  /** The folder of the thread or draft that is on screen. */
  get projectOnScreen(): string | undefined {
    const { route, views, drafts } = this.#workbench;
    return views.view(route.current.id)?.info.cwd ?? drafts.of(route.current.id).fresh?.cwd;
  }

  /** The added folder that is chosen for the thread on screen. It is `undefined` while the thread's own folder is. */
  get addedFolderOnScreen(): string | undefined {
    const { route, views } = this.#workbench;
    const chosen = this.chosenFolders.current.get(route.current.id);
    return views.view(route.current.id)?.info.addedFolders?.find((folder) => folder === chosen);
  }

  /** The folder that the Git controls, Review and Files act on. */
  get folderOnScreen(): string | undefined {
    return this.addedFolderOnScreen ?? this.projectOnScreen;
  }

  /** Points the Git controls, Review and Files at one of the folders of the thread on screen, or else at its own. */
  chooseFolder(folder: string | undefined): void {
    const { id } = this.#workbench.route.current;
    this.chosenFolders.set(new Map(this.chosenFolders.current).set(id, folder ?? ""));
  }

  /** Shows a thread or a draft. An empty draft is dropped when it is left. */
  openThread(id: string, reveal?: Route["reveal"]): void {
    this.#show({ id, reveal });
  }

  /** Shows a kit's page. An empty draft replaces the thread, so that no command or shortcut acts on a hidden thread. */
  openPage(page: string): void {
    const { route, drafts, project } = this.#workbench;
    if (route.current.page === page) return;
    const id = crypto.randomUUID();
    drafts.change(id, { fresh: { at: Date.now(), cwd: project.current } });
    this.#show({ id, page });
  }

  #show(next: Route): void {
    const { id, reveal } = next;
    const { route, drafts, finding, sidebarOpen, stages, form, views, outbox } = this.#workbench;
    const left = route.current.id;
    const isUnsent = startOf(outbox.current.prompts, id);
    // The thread is requested first, so that the host reads it while the page renders.
    if (left !== id && !drafts.of(id).fresh && !isUnsent) views.of(id);
    if (form.current === "phone") sidebarOpen.set(false);
    stages.of(id).actor.send({ type: "show-chat" });
    if (left === id && !reveal) return;
    finding.set(false);
    route.set(next);
    if (left !== id && drafts.of(left).fresh && isBlank(drafts.of(left))) drafts.put(left, undefined);
  }

  /** Opens a thread that the user has picked. Its composer gets the focus, unless they came to read a message. */
  chooseThread(id: string, reveal?: Route["reveal"]): void {
    this.openThread(id, reveal);
    if (!reveal) focusComposer();
  }

  /** Shows the composer of a new thread in that folder. */
  openDraft(cwd: string | undefined, choices?: Pick<Draft, "runtime" | "model">): void {
    const id = crypto.randomUUID();
    this.#workbench.drafts.change(id, { ...choices, fresh: { at: Date.now(), cwd } });
    this.openThread(id);
    focusComposer();
  }

  /** Makes the draft of a new thread start in another folder. */
  moveDraft(id: string, cwd: string): void {
    const { drafts, stages } = this.#workbench;
    const { at = Date.now(), addedFolders, cwd: before } = drafts.of(id).fresh ?? {};
    if (cwd === before) return;
    stages.drop(() => true, id);
    drafts.change(id, { fresh: { at, cwd, addedFolders: addedFolders?.filter((folder) => folder !== cwd) } });
  }

  /** Lets the user pick that folder. */
  async pickProject(id: string, anchor: Element): Promise<void> {
    await (await picking()).moveDraft(this.#workbench, id, anchor);
  }

  /** Discards the draft of a new thread. */
  discardDraft(id: string): void {
    const { drafts, route } = this.#workbench;
    const draft = drafts.of(id);
    if (route.current.id === id) this.openDraft(draft.fresh?.cwd);
    drafts.put(id, undefined);
    if (!isBlank(draft))
      toast("The draft was discarded.", { action: { label: "Undo", run: () => drafts.put(id, draft) } });
  }

  /** Returns a phone to its list. An empty draft replaces the thread, so that the thread does not count as seen. */
  showList(): void {
    if (this.isOnList) return;
    this.openDraft(undefined);
    this.#workbench.sidebarOpen.set(true);
  }

  /** Opens a page by its id, and scrolls to one of its rows. */
  openSettings(page?: string, row?: string): void {
    const { settingsRoute, registry, views, route } = this.#workbench;
    const isOfProject = registry.read(settingsPages).some(({ id, scope }) => id === page && scope === "project");
    const onScreen = isOfProject ? (views.view(route.current.id)?.info.project ?? this.projectOnScreen) : undefined;
    // A device's preferences exist only at the host's level.
    const project = row !== undefined && Object.hasOwn(PREFERENCES, row) ? undefined : settingsRoute.current?.project;
    settingsRoute.set({ page, row, project: project ?? onScreen });
  }

  closeSettings(): void {
    const { settingsRoute } = this.#workbench;
    if (!settingsRoute.current) return;
    // A field saves when it loses the focus.
    if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
    settingsRoute.set(undefined);
  }

  /** Shows what a kit may do, and asks the user to allow it. */
  async reviewKit(kit: KitInfo): Promise<void> {
    const { GrantDialog } = await import("../platform/grant-dialog.tsx");
    this.#workbench.overlay.set(createElement(GrantDialog, { kit }));
  }

  /** Where a runtime is set up. Pi's providers are the page itself. */
  openRuntimeCard(runtime: string): void {
    if (runtime === "pi") this.openSettings("providers", "add");
    else this.openSettings(`providers/${runtime}`);
  }
}
