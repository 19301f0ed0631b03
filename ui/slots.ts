// The places where kits, and core itself, add to the page.
import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { Readable } from "../machines/client/store.ts";
import { defineSlot } from "../machines/kit/slot.ts";
import type { ThreadRow } from "../machines/protocol/thread.ts";
import type { ItemOf } from "../machines/protocol/transcript.ts";
import type { ComposerState } from "./composer/state.ts";
import type { MenuEntry } from "./primitives/menu.tsx";
import type { Workbench } from "./workbench.ts";

export interface Command {
  readonly id: string;
  readonly title: string;
  /** Such as "mod+shift+o". The first is the one that is shown. */
  readonly keys?: readonly string[];
  readonly available?: (workbench: Workbench) => boolean;
  readonly run: (workbench: Workbench) => unknown;
}
export const commands = defineSlot<Command>("commands");

/** An entry of a thread's menu, in its header and in lists. */
export interface ThreadAction {
  readonly id: string;
  readonly title: string;
  readonly icon: LucideIcon;
  readonly danger?: boolean;
  readonly run: (workbench: Workbench, thread: ThreadRow) => unknown;
}
export const threadActions = defineSlot<ThreadAction>("threadActions");

/** What fills the sidebar. */
export const sidebarSections = defineSlot<{ readonly id: string; readonly View: ComponentType }>("sidebarSections");

/** Draws consecutive calls of one tool, which then never fold. The last contribution for a tool wins. */
export interface ToolCard {
  readonly tool: string;
  readonly View: ComponentType<{ calls: readonly ItemOf<"tool">[] }>;
}
export const toolCards = defineSlot(
  "toolCards",
  (cards: readonly ToolCard[]) => new Map(cards.map(({ tool, View }) => [tool, View])),
);

export interface FileLocation {
  readonly cwd: string;
  /** Absolute, or from `cwd`. */
  readonly path: string;
  readonly line?: number;
}
/** Opens a file that the transcript names. The last contribution wins. */
export const fileOpener = defineSlot(
  "fileOpener",
  (openers: readonly ((workbench: Workbench, file: FileLocation) => unknown)[]) => openers.at(-1),
);

/** A menu under the prompt. One placed in the row moves into the "…" menu when there is no room. */
export interface ComposerControl {
  readonly id: string;
  readonly placement: "row" | "menu";
  readonly describe: (
    workbench: Workbench,
    composer: ComposerState,
  ) => { name: string; label: string; icon: LucideIcon; entries: MenuEntry[] } | undefined;
}
export const composerControls = defineSlot<ComposerControl>("composerControls");

export interface ComposerView {
  readonly id: string;
  readonly View: ComponentType<{ composer: ComposerState }>;
}
/** Drawn inside the input's frame, above the text. */
export const composerInlines = defineSlot<ComposerView>("composerInlines");
/** The pills of the new-thread screen. */
export const draftActions = defineSlot<ComposerView>("draftActions");

/** Images for projects' marks, as `blob:` addresses by the project's path. The last contribution for a path wins. */
export const projectIcons = defineSlot(
  "projectIcons",
  (published: readonly Readable<ReadonlyMap<string, string>>[]): Readable<ReadonlyMap<string, string>> => ({
    get current() {
      return new Map(published.flatMap(({ current }) => [...current]));
    },
    subscribe(listener) {
      const stops = published.map((icons) => icons.subscribe(listener));
      return () => stops.forEach((stop) => stop());
    },
  }),
);
