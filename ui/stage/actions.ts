// What kits and commands do to the stage on screen.
import type { StageEvent, StageSnapshot } from "../../machines/client/stage/machine.ts";
import { type FileView, stageFilePath, type Tab, tabIdOf, type TabTarget } from "../../machines/client/stage/tabs.ts";
import { lockOf } from "../access.ts";
import { focusComposer } from "../composer/field.ts";
import { toast } from "../primitives/toasts.tsx";
import type { FileLocation } from "../slots.ts";
import { projectOnScreen } from "../threads/navigation.ts";
import type { Workbench } from "../workbench.ts";
import { documentSource, panels } from "./slots.ts";

export function stageOnScreen({ stages, route }: Workbench): StageSnapshot {
  return stages.of(route.current.id).actor.getSnapshot();
}

/** Sends an event to the stage that is on screen. */
export function tellStage({ stages, route }: Workbench, event: StageEvent): void {
  stages.of(route.current.id).actor.send(event);
}

/** Returns the tab that is in front on the stage. */
export function activeTab(workbench: Workbench): Tab | undefined {
  const { tabs, active } = stageOnScreen(workbench).context;
  return tabs.find(({ id }) => id === active);
}

/** Moves the focus to the content of the stage or the drawer, as soon as that is rendered. */
export function focusContent({ focusRequest }: Workbench, tab: string | undefined): void {
  focusRequest.set(tab);
}

/** Opens a tab on the stage that is on screen. */
export function openTab(workbench: Workbench, target: TabTarget, { preview = false } = {}): void {
  tellStage(workbench, { type: "open", target, preview });
  if (!preview) focusContent(workbench, tabIdOf(target));
}

/** Opens another thread in a tab. */
export function openThreadTab(workbench: Workbench, thread: string): void {
  openTab(workbench, { kind: "thread", thread });
}

export interface OpenFileOptions {
  readonly view?: FileView;
  /** A preview is replaced by the next preview, and does not take the focus. */
  readonly preview?: boolean;
}

/** Opens a file in a tab, optionally at a line. */
export async function openFile(
  workbench: Workbench,
  { cwd, path: given, line }: FileLocation,
  { view, preview = true }: OpenFileOptions = {},
): Promise<void> {
  const lock = lockOf(workbench);
  if (lock) return toast(lock);
  const { registry, host, route, platform } = workbench;
  const { id } = route.current;
  const home = host.current.status === "ready" ? host.current.state.home : "~";
  const project = projectOnScreen(workbench) ?? cwd;
  const spelled = stageFilePath(given, { cwd, project, home });
  const source = registry.read(documentSource);
  if (!source) {
    // With no kit to show files, the next best thing is the path.
    const full = `${/^([a-z]:)?\//i.test(spelled) ? "" : `${project}/`}${spelled}${line ? `:${line}` : ""}`;
    await platform.copy(full);
    return toast(`Copied ${full}`);
  }
  const real = (await source.realPath?.(workbench, { cwd: project, path: spelled })) ?? spelled;
  const path = stageFilePath(real, { cwd: project, project, home });
  if (route.current.id === id) openTab(workbench, { kind: "file", path, view, line: line || undefined }, { preview });
}

/** Shows a panel where it already is, or else where it asks to be. On a phone it opens as a sheet. */
export function openPanel(workbench: Workbench, panel: string): void {
  const { tabs, drawer } = stageOnScreen(workbench).context;
  const id = tabIdOf({ kind: "panel", panel });
  const asksForDrawer = workbench.registry.read(panels).some((found) => found.id === panel && found.place === "drawer");
  const goesToDrawer = drawer === panel || (asksForDrawer && tabs.every((tab) => tab.id !== id));
  if (goesToDrawer && workbench.form.current !== "phone") return moveToDrawer(workbench, panel);
  const project = projectOnScreen(workbench);
  if (project !== undefined) workbench.layout.lastTool.put(project, panel);
  openTab(workbench, { kind: "panel", panel });
}

export function moveToDrawer(workbench: Workbench, panel: string): void {
  tellStage(workbench, { type: "drawer", panel });
  tellStage(workbench, { type: "show-chat" });
  focusContent(workbench, tabIdOf({ kind: "panel", panel }));
}

/** Closes a panel, whether it is on the stage or in the drawer. */
export function closePanel(workbench: Workbench, panel: string): void {
  if (stageOnScreen(workbench).context.drawer !== panel)
    return tellStage(workbench, { type: "close", id: tabIdOf({ kind: "panel", panel }) });
  tellStage(workbench, { type: "drawer" });
  focusComposer();
}

/** An empty stage opens the tool last picked in the project, else the first. */
export function showStage(workbench: Workbench): void {
  const { tabs, active, drawer } = stageOnScreen(workbench).context;
  const offered = workbench.registry
    .read(panels)
    .filter(({ id, place, needs }) => place !== "drawer" && id !== drawer && !lockOf(workbench, needs));
  const last = workbench.layout.lastTool.current.get(projectOnScreen(workbench) ?? "");
  const tool = offered.find(({ id }) => id === last) ?? offered.find(({ stageButton }) => stageButton) ?? offered[0];
  if (tabs.length === 0 && tool) return openPanel(workbench, tool.id);
  tellStage(workbench, { type: "show" });
  focusContent(workbench, active);
}

export function stepThroughTabs(workbench: Workbench, by: number): void {
  const { tabs, active } = stageOnScreen(workbench).context;
  const next = tabs.at((tabs.findIndex(({ id }) => id === active) + by) % tabs.length);
  if (next) tellStage(workbench, { type: "activate", id: next.id });
}
