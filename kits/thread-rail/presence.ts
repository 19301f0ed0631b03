import type { Workbench } from "tau/kit/view";
import type { KitLife } from "../common/api.ts";

/** After this long without input, nobody is assumed to be looking at the window. */
const PRESENT_FOR_MS = 120_000;

/** The thread or draft on screen, unless Settings covers it or another window has the focus. */
export function threadInView({ route, settingsRoute }: Workbench): string | undefined {
  return document.hidden || !document.hasFocus() || settingsRoute.current ? undefined : route.current.id;
}

/** Returns a function that says whether the user has recently used this window. */
export function followPresence({ signal }: KitLife, returned?: () => void): () => boolean {
  let touchedAt = Date.now();
  const isPresent = (): boolean => !document.hidden && Date.now() - touchedAt < PRESENT_FOR_MS;
  const touch = (): void => {
    const wasAway = !isPresent();
    touchedAt = Date.now();
    if (wasAway) returned?.();
  };
  for (const event of ["pointerdown", "pointermove", "keydown", "wheel", "focus"])
    addEventListener(event, touch, { signal, passive: true });
  return isPresent;
}
