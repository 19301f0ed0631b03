import type { StageEvent, StageSnapshot } from "../../machines/client/stage/machine.ts";
import {
  type FileView,
  inAddedFolder,
  stageFilePath,
  type Tab,
  tabIdOf,
  type TabTarget,
} from "../../machines/client/stage/tabs.ts";
import { lockOf } from "../access.ts";
import { focusComposer } from "../composer/field.ts";
import { toast } from "../primitives/toasts.tsx";
import type { FileLocation } from "../slots.ts";
import type { Workbench } from "../workbench.ts";
import { documentSource, panels } from "./slots.ts";

export interface OpenFileOptions {
  readonly view?: FileView;
  /** A preview is replaced by the next preview, and does not take the focus. */
  readonly preview?: boolean;
}

/** What kits and commands do to the stage that is on screen. */
export class StageControls {
  readonly #workbench: Workbench;

  constructor(workbench: Workbench) {
    this.#workbench = workbench;
  }

  get snapshot(): StageSnapshot {
    const { stages, route } = this.#workbench;
    return stages.of(route.current.id).actor.getSnapshot();
  }

  /** The tab that is in front on the stage. */
  get activeTab(): Tab | undefined {
    const { tabs, active } = this.snapshot.context;
    return tabs.find(({ id }) => id === active);
  }

  /** Sends an event to the stage's statechart. */
  send(event: StageEvent): void {
    const { stages, route } = this.#workbench;
    stages.of(route.current.id).actor.send(event);
  }

  /** Moves the focus to the content of the stage or the drawer, as soon as that is rendered. */
  focus(tab: string | undefined): void {
    this.#workbench.focusRequest.set(tab);
  }

  /** Opens a tab. A preview leaves the keyboard where it is. */
  openTab(target: TabTarget, { preview = false } = {}): void {
    this.send({ type: "open", target, preview });
    if (!preview) this.focus(tabIdOf(target));
  }

  /** Opens a file in a tab, optionally at a line. */
  async openFile(
    { cwd, path: given, line }: FileLocation,
    { view, preview = true }: OpenFileOptions = {},
  ): Promise<void> {
    const lock = lockOf(this.#workbench);
    if (lock) return toast(lock);
    const { registry, host, route, platform, views } = this.#workbench;
    const { id } = route.current;
    const home = host.current.status === "ready" ? host.current.state.home : "~";
    const project = this.#workbench.navigation.projectOnScreen ?? cwd;
    const spelled = stageFilePath(given, { cwd, project, home });
    const source = registry.read(documentSource);
    if (!source) {
      // With no kit to show files, the next best thing is the path.
      const full = `${/^([a-z]:)?\//i.test(spelled) ? "" : `${project}/`}${spelled}${line ? `:${line}` : ""}`;
      await platform.copy(full);
      return toast(`Copied ${full}`);
    }
    const { folder, path: inside } = inAddedFolder(spelled, views.view(id)?.info.addedFolders ?? []);
    const root = folder ?? project;
    const real = (await source.realPath?.(this.#workbench, { cwd: root, path: inside })) ?? inside;
    const path = stageFilePath(real, { cwd: root, project: root, home });
    if (route.current.id === id)
      this.openTab({ kind: "file", path, ...(folder && { folder }), view, line: line || undefined }, { preview });
  }

  /** Shows a panel where it already is, or else where it asks to be. On a phone it opens as a sheet. */
  openPanel(panel: string): void {
    const { tabs, drawer } = this.snapshot.context;
    const id = tabIdOf({ kind: "panel", panel });
    const asksForDrawer = this.#workbench.registry
      .read(panels)
      .some((found) => found.id === panel && found.place === "drawer");
    const goesToDrawer = drawer === panel || (asksForDrawer && tabs.every((tab) => tab.id !== id));
    if (goesToDrawer && this.#workbench.form.current !== "phone") return this.moveToDrawer(panel);
    const project = this.#workbench.navigation.projectOnScreen;
    if (project !== undefined) this.#workbench.layout.lastTool.put(project, panel);
    this.openTab({ kind: "panel", panel });
  }

  moveToDrawer(panel: string): void {
    this.send({ type: "drawer", panel });
    this.send({ type: "show-chat" });
    this.focus(tabIdOf({ kind: "panel", panel }));
  }

  /** Closes a panel, whether it is on the stage or in the drawer. */
  closePanel(panel: string): void {
    if (this.snapshot.context.drawer !== panel)
      return this.send({ type: "close", id: tabIdOf({ kind: "panel", panel }) });
    this.send({ type: "drawer" });
    focusComposer();
  }

  /** An empty stage opens the tool last picked in the project, else the first. */
  show(): void {
    const { tabs, active, drawer } = this.snapshot.context;
    const offered = this.#workbench.registry
      .read(panels)
      .filter(({ id, place, needs }) => place !== "drawer" && id !== drawer && !lockOf(this.#workbench, needs));
    const last = this.#workbench.layout.lastTool.current.get(this.#workbench.navigation.projectOnScreen ?? "");
    const tool = offered.find(({ id }) => id === last) ?? offered.find(({ stageButton }) => stageButton) ?? offered[0];
    if (tabs.length === 0 && tool) return this.openPanel(tool.id);
    this.send({ type: "show" });
    this.focus(active);
  }

  stepThroughTabs(by: number): void {
    const { tabs, active } = this.snapshot.context;
    const next = tabs.at((tabs.findIndex(({ id }) => id === active) + by) % tabs.length);
    if (next) this.send({ type: "activate", id: next.id });
  }
}

/** Shows a panel where it already is, or else where it asks to be. */
export function openPanel({ stage }: Workbench, panel: string): void {
  stage.openPanel(panel);
}
