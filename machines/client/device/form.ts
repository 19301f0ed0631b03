/** How the page is laid out. A tablet has the desktop's layout, with touch controls. */
export type Form = "desktop" | "tablet" | "phone";

const WIDE = 720;
const TABLET_SCREEN = 600;
/** The margin keeps a window that is resized near the limit from flickering between forms. */
const HYSTERESIS = 40;

export interface Surface {
  readonly width: number;
  /** The shorter side of the device's screen, where that is a touch screen. */
  readonly touchScreen?: number;
}

export function deviceOf({ touchScreen }: Surface): Form {
  return touchScreen === undefined ? "desktop" : touchScreen < TABLET_SCREEN ? "phone" : "tablet";
}

/** The height is ignored, because the on-screen keyboard changes it. */
export function formOf(surface: Surface, before?: Form): Form {
  return surface.width < (before === "tablet" ? WIDE - HYSTERESIS : WIDE) ? "phone" : deviceOf(surface);
}
