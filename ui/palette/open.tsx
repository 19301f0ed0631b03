import { deferred } from "../primitives/deferred.tsx";
import type { Workbench } from "../workbench.ts";
import type { PaletteMenu } from "./slots.ts";

export const Palette = deferred(() => import("./palette.tsx"));

/** Opens the palette. With `menu`, it opens on that level. */
export function openPalette({ overlay }: Workbench, menu?: PaletteMenu): void {
  overlay.set(<Palette menu={menu} />);
}
