import { type Form, formOf, type Surface } from "../../machines/client/device/form.ts";
import { logInPage } from "../../machines/client/device/page-log.ts";
import { type Readable, Store } from "../../machines/client/store.ts";

const COARSE = matchMedia("(pointer: coarse)");

export function surfaceNow(): Surface {
  return { width: innerWidth, touchScreen: COARSE.matches ? Math.min(screen.width, screen.height) : undefined };
}

/** Follows the window's size. It switches to a compact layout only once `prepare` has fetched the code for it. */
export function browserForm(prepare: () => Promise<unknown>): Readable<Form> {
  const form = new Store(formOf(surfaceNow()));
  const now = (): Form => formOf(surfaceNow(), form.current);
  const look = async (): Promise<void> => {
    // iPadOS resizes a hidden page for the pictures of its app switcher.
    if (document.hidden || now() === form.current) return;
    if (now() !== "desktop") await prepare();
    form.set(now());
  };
  // A fetch that failed is tried again at the next change.
  const changed = (): void => void look().catch(logInPage("The layout could not follow the window's size"));
  for (const event of ["resize", "visibilitychange"]) addEventListener(event, changed);
  COARSE.addEventListener("change", changed);
  return form;
}
