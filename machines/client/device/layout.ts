import * as z from "zod/mini";
import { type DeviceStorage, StoredRecords, StoredValue } from "./device-storage.ts";

export const SIDEBAR = { usual: 256, least: 208, leaves: 640 };
export const TOUCH_SIDEBAR = { ...SIDEBAR, least: 288, leaves: 440 };
export const CHAT = { least: 360, leaves: 320 };
export const DRAWER = { usual: 300, least: 120, leaves: 240 };

/** The range of a size that the user drags: at least `least`, and leaving `leaves` of the available room. */
export function boundsOf({ least, leaves }: typeof CHAT, room: number): { min: number; max: number } {
  return { min: least, max: Math.max(least, room - leaves) };
}

export function within(size: number, { min, max }: { min: number; max: number }): number {
  return Math.round(Math.max(min, Math.min(max, size)));
}

/** The chat's width until the user drags it. A list needs little room, and a diff, file or page gets more than half. */
export function usualChatWidth(room: number, beside: "list" | "document"): number {
  return beside === "list"
    ? room - within(room * 0.28, { min: 360, max: 460 })
    : within(room * 0.42, { min: 460, max: 800 });
}

/** The layout that this device last had. */
export interface FrameLayout {
  readonly sidebarWidth: StoredValue<number>;
  /** The chat's width beside a document, or 0 for the usual one. */
  readonly chatWidth: StoredValue<number>;
  /** The stage's width while it has only lists, or 0 for the usual one. */
  readonly listWidth: StoredValue<number>;
  readonly drawerHeight: StoredValue<number>;
  /** The panel last picked, by project. */
  readonly lastTool: StoredRecords<string>;
}

export function loadLayout(storage: DeviceStorage): FrameLayout {
  const size = (name: string, usual: number): StoredValue<number> =>
    new StoredValue(storage, `tau.layout.${name}`, z.number(), usual);
  return {
    sidebarWidth: size("sidebar", SIDEBAR.usual),
    chatWidth: size("chat", 0),
    listWidth: size("list", 0),
    drawerHeight: size("drawer", DRAWER.usual),
    lastTool: new StoredRecords(storage, "tau.tool.", z.string()),
  };
}
