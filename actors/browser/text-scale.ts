const LARGEST = 1.5;

/** The user's chosen text size on this device, relative to the default. */
function systemTextScale(): number {
  // Only WebKit knows the keyword, which follows Dynamic Type. Elsewhere `medium` is the browser's own text size.
  const [font, usual] = CSS.supports("font", "-apple-system-body") ? ["-apple-system-body", 17] : ["medium serif", 16];
  const probe = document.body.appendChild(document.createElement("span"));
  probe.style.font = font;
  const size = Number.parseFloat(getComputedStyle(probe).fontSize);
  probe.remove();
  return Math.min(LARGEST, Math.max(1, size / usual));
}

/** The setting is changed in another app, so it is read again whenever the page comes back. */
export function followTextScale(): void {
  const read = (): void => document.documentElement.style.setProperty("--system-text-scale", `${systemTextScale()}`);
  addEventListener("visibilitychange", read);
  read();
}
