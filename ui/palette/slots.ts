import type { ReactNode } from "react";
import { defineSlot } from "../../machines/kit/slot.ts";
import type { Access } from "../../machines/protocol/actor.ts";
import type { Workbench } from "../workbench.ts";

/** One row of the palette. */
export interface PaletteRow {
  readonly id: string;
  readonly label: string;
  readonly icon?: ReactNode;
  /** Extra words that match it but are not shown. */
  readonly keywords?: string;
  /** A second line. */
  readonly detail?: string;
  /** At the row's end. */
  readonly note?: string;
  readonly current?: boolean;
  /** On a device with less access it is disabled, and says why. */
  readonly needs?: Access;
  /** Choosing it leaves Settings open. */
  readonly inSettings?: boolean;
  /** Opens a level, in place of `run`. */
  readonly menu?: PaletteMenu;
  readonly run?: () => unknown;
}

/** A submenu of the palette, or a source of rows for its top level. */
export interface PaletteMenu {
  readonly title: string;
  /** Called at each keystroke for the rows that match, best first. `signal` aborts when the query changes. */
  readonly rows: (
    workbench: Workbench,
    query: string,
    signal: AbortSignal,
  ) => readonly PaletteRow[] | Promise<readonly PaletteRow[]>;
}

/** What the palette finds besides commands and settings, as a list of {@link PaletteRow}. */
export const paletteSources = defineSlot<PaletteMenu>("paletteSources");
