// The places where kits, and core itself, add to the page.
import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { Readable } from "../machines/client/store.ts";
import type { ToolWords } from "../machines/client/transcript/work-labels.ts";
import type { Bindable } from "../machines/keys/bindings.ts";
import type { Keymap, KeymapEntry } from "../machines/keys/keymap.ts";
import { defineSlot } from "../machines/kit/slot.ts";
import type { Access } from "../machines/protocol/actor.ts";
import type { ThreadInfo, ThreadRow } from "../machines/protocol/thread.ts";
import type { ItemOf } from "../machines/protocol/transcript.ts";
import type { ComposerState } from "./composer/state.ts";
import type { PaletteMenu } from "./palette/slots.ts";
import type { MenuEntry } from "./primitives/menu-entry.ts";
import type { RegionView } from "./primitives/region.tsx";
import type { Workbench } from "./workbench.ts";

export interface Command extends Bindable {
  readonly title: string;
  /** A keyword in the palette, and the command's heading under Settings → Keybindings. */
  readonly group?: string;
  readonly icon?: LucideIcon;
  /** Sending `/name` alone runs it; with `takesText`, also with the text after it. */
  readonly slash?: string;
  readonly takesText?: boolean;
  /** Also a button in the head of a file's tab. */
  readonly surface?: "file-tab";
  /** It has keys, but no row in the palette. */
  readonly unlisted?: boolean;
  /** `write` unless it says otherwise. A device with less is told why it cannot run it. */
  readonly needs?: Access;
  readonly available?: (workbench: Workbench) => boolean;
  /** Opens a level of the palette. `run` is then only for `/name` with text. */
  readonly menu?: PaletteMenu;
  readonly run?: (workbench: Workbench, text?: string) => unknown;
}
/** The slot for commands, which the palette, chords and `/names` run. */
export const commands = defineSlot<Command>("commands");

/** Runs for as long as its kit is on. Returns the function that undoes all it did. */
export type Effect = (workbench: Workbench) => () => unknown;
/** The slot for anything that runs while the kit is on. Each returns the function that undoes it. */
export const effects = defineSlot<Effect>("effects");

/** Where the user's own chords are kept. */
export interface UserKeymap {
  /** The same value comes back until it changes. */
  read(workbench: Workbench): Keymap | undefined;
  subscribe(workbench: Workbench, listener: () => void): () => void;
  /** `undefined` gives the command its own chords back. */
  save(workbench: Workbench, command: string, entry: KeymapEntry | undefined): Promise<void>;
}
/** The slot for where the user's chords are kept. The last contribution wins. */
export const userKeymap = defineSlot("userKeymap", (keymaps: readonly UserKeymap[]) => keymaps.at(-1));

/** An entry of a thread's menu, in its header and in lists. */
export interface ThreadAction {
  readonly id: string;
  readonly title: string;
  readonly icon: LucideIcon;
  readonly danger?: boolean;
  /** `write` unless it says otherwise. */
  readonly needs?: Access;
  readonly available?: (workbench: Workbench, thread: ThreadRow) => boolean;
  readonly run: (workbench: Workbench, thread: ThreadRow) => unknown;
  /** Offers the action for several selected threads. It gets those that it is `available` for, in the list's order. */
  readonly runOnSeveral?: (workbench: Workbench, threads: readonly ThreadRow[]) => unknown;
}
/** The slot for entries of a thread's menu. */
export const threadActions = defineSlot<ThreadAction>("threadActions");

/** A page that takes the place of the conversation. It has a row at the top of the sidebar. */
export interface Page {
  readonly id: string;
  readonly title: string;
  readonly icon: LucideIcon;
  /** The id of a command that opens it, whose shortcut the row shows. */
  readonly command?: string;
  /** How many things on it wait for the user. The row and the window's title show the number. */
  readonly count?: Readable<number>;
  readonly View: ComponentType;
}
/** The slot for pages, which `navigation.openPage` opens. */
export const pages = defineSlot<Page>("pages");

/** What fills the sidebar. */
export const sidebarSections = defineSlot<RegionView>("sidebarSections");
/** Actions in the thread's header. */
export const titleBar = defineSlot<RegionView<{ info: ThreadInfo }>>("titleBar");
/** What the line under the thread's title starts with. */
export const threadFacts = defineSlot<RegionView<{ info: ThreadInfo }>>("threadFacts");

/** More ways to continue a thread that a usage limit has stopped. */
export const limitActions = defineSlot<RegionView<{ info: ThreadInfo }>>("limitActions");

/** Buttons under a stored prompt. */
export const promptActions = defineSlot<RegionView<{ thread: string; entry: string }>>("promptActions");

/** Draws the prompts that a kit has sent, known by the start of their ids, in place of the user's bubble. */
export const promptCards = defineSlot<{ idPrefix: string; View: ComponentType<{ text: string }> }>("promptCards");

/** Draws consecutive calls of one tool, which then never fold. The last contribution for a tool wins. */
export interface ToolCard {
  readonly tool: string;
  readonly View: ComponentType<{ calls: readonly ItemOf<"tool">[]; thread: string; readOnly: boolean }>;
}
/** The words and the icon in a tool's ordinary row, such as "Waited for sub-agents" in place of `agent_wait`. */
interface ToolLabel extends ToolWords {
  readonly tool: string;
  readonly icon?: LucideIcon;
}
/** The slot for how a tool's calls are drawn in the transcript: by a `View`, or in the ordinary row with its own `verbs`. */
export const toolCards = defineSlot("toolCards", (given: readonly (ToolCard | ToolLabel)[]) => ({
  views: new Map(given.flatMap((one) => ("View" in one ? [[one.tool, one.View]] : []))),
  labels: new Map(given.flatMap((one) => ("View" in one ? [] : [[one.tool, one]]))),
}));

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

/**
 * A menu under the prompt. One that is placed in the row moves into the "…" menu when there is no room. With `inForce`,
 * its label stays visible even then. `caption` replaces a label that says too little without the name.
 */
export interface ComposerControl {
  readonly id: string;
  readonly placement: "row" | "menu";
  /** What `describe` reads besides its arguments. */
  readonly follows?: Readable<unknown>;
  readonly describe: (
    workbench: Workbench,
    composer: ComposerState,
  ) =>
    | { name: string; label: string; caption?: string; icon: LucideIcon; entries: MenuEntry[]; inForce?: boolean }
    | undefined;
}
/** The slot for controls in the composer's footer. */
export const composerControls = defineSlot<ComposerControl>("composerControls");

/** May hold a prompt back, such as to ask first. The draft stays unless every gate says yes. */
export const composerGates =
  defineSlot<(workbench: Workbench, composer: ComposerState) => boolean | Promise<boolean>>("composerGates");

type ComposerView = RegionView<{ composer: ComposerState }>;
/** Drawn inside the input's frame, above the text. */
export const composerInlines = defineSlot<ComposerView>("composerInlines");
/** The slot for views above the composer. */
export const aboveComposer = defineSlot<ComposerView>("aboveComposer");
/** The slot for views below the composer. */
export const belowComposer = defineSlot<ComposerView>("belowComposer");
/** The pills of the new-thread screen. A lower `order` comes first, and the default is 0. */
export const draftActions = defineSlot(
  "draftActions",
  (views: readonly (ComposerView & { order?: number })[]): readonly ComposerView[] =>
    views.toSorted((a, b) => (a.order ?? 0) - (b.order ?? 0)),
);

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
