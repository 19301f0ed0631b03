import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { TabHandle } from "../../machines/client/stage/machine.ts";
import type { FileView } from "../../machines/client/stage/tabs.ts";
import { defineSlot } from "../../machines/kit/slot.ts";
import type { Access } from "../../machines/protocol/actor.ts";
import type { RegionView } from "../primitives/region.tsx";
import type { Workbench } from "../workbench.ts";

/** The thread or draft that a stage belongs to. */
export interface StageOwner {
  readonly thread: string;
  readonly cwd: string;
}

/** A tool that opens as a tab, or in the drawer. It keeps its state as it moves between the two. */
export interface Panel {
  readonly id: string;
  readonly title: string;
  readonly icon: LucideIcon;
  readonly View: ComponentType<StageOwner>;
  /** Drawn after the title, such as a count. */
  readonly Badge?: ComponentType<StageOwner>;
  readonly place?: "drawer";
  /** In a thread with added folders, the user chooses among them above the panel, and `View` gets that one as `cwd`. */
  readonly perFolder?: boolean;
  /** `write` unless it says otherwise. A device with less is told why it cannot open it. */
  readonly needs?: Access;
  /** It is a list, so the stage stays narrow while it has only such tabs. */
  readonly narrow?: boolean;
  /** It has a button in the thread's header, besides its entry under "More tools". */
  readonly stageButton?: boolean;
}
/** The slot for panels, which open on the stage or in the drawer. */
export const panels = defineSlot<Panel>("panels");

export interface TabKind {
  readonly kind: string;
  /** On a device with less access, the reason is shown in place of its view. */
  readonly needs?: Access;
  readonly icon: LucideIcon;
  /** `params` may come from storage that an earlier version of the kit wrote. */
  readonly View: ComponentType<StageOwner & { params: unknown; handle: TabHandle }>;
}
/** The slot for kinds of tab on the stage. */
export const tabKinds = defineSlot<TabKind>("tabKinds");

/** What the view of a file tab is given. */
export interface DocumentProps extends StageOwner {
  readonly path: string;
  readonly view: FileView;
  readonly line?: number;
  /** Increases each time the tab is requested. */
  readonly requests: number;
  /** Increases when the file may have changed. */
  readonly revision: number;
}

/** Draws what file tabs show. A path is absolute, or from `cwd`. */
export interface DocumentSource {
  /** The ways in which that file can be shown. A tab opens with the first. */
  viewsOf(path: string): readonly FileView[];
  readonly View: ComponentType<DocumentProps>;
  /** The path with its links followed, so that a file has one tab. */
  realPath?(workbench: Workbench, file: { cwd: string; path: string }): Promise<string>;
  /** The files that differ from the last commit, from `cwd`. */
  changed?(workbench: Workbench, cwd: string): Promise<readonly string[]>;
}
/** The slot for the view that draws file tabs. The last contribution wins. */
export const documentSource = defineSlot("documentSource", (sources: readonly DocumentSource[]) => sources.at(-1));

/** The slot for controls at the right end of the tab strip. */
export const stageBar = defineSlot<RegionView<StageOwner>>("stageBar");
