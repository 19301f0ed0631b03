import { logInPage } from "../../machines/client/device/page-log.ts";

const LARGEST = 1.5;

/** The user's chosen text size on this device, relative to the default. */
function systemTextScale(): number {
  // Only WebKit knows the keyword, which follows Dynamic Type. Elsewhere `medium` is the browser's own text size.
  const [font, usual] = CSS.supports("font", "-apple-system-body") ? ["-apple-system-body", 17] : ["medium serif", 16];
  const probe = document.body.appendChild(document.createElement("span"));
  probe.style.font = font;
  const size = Number.parseFloat(getComputedStyle(probe).fontSize);
  probe.remove();
  return size / usual;
}

/** The setting is changed in another app, so it is read again whenever the page comes back. */
export function followTextScale(scaleNow: () => number | Promise<number> = systemTextScale): void {
  const read = async (): Promise<void> => {
    const scale = Math.min(LARGEST, Math.max(1, await scaleNow()));
    document.documentElement.style.setProperty("--system-text-scale", `${scale}`);
  };
  const follow = (): void => void read().catch(logInPage("The system's text size could not be read"));
  addEventListener("visibilitychange", follow);
  follow();
}
