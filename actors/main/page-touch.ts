// The chunk that only a compact layout loads.
import { isBlank } from "../../machines/client/composer/drafts.ts";
import { deviceOf } from "../../machines/client/device/form.ts";
import { logInPage } from "../../machines/client/device/page-log.ts";
import { toast } from "../../ui/primitives/toasts.tsx";
import { phoneParts } from "../../ui/primitives/touch.ts";
import { touchPieces } from "../../ui/shell/touch-pieces.ts";
import { followMainPages } from "../../ui/touch/main-pages.ts";
import { phonePath } from "../../ui/touch/phone-path.ts";
import * as pieces from "../../ui/touch/pieces.ts";
import type { Workbench } from "../../ui/workbench.ts";
import { namesThread, routeInAddress, settingsInAddress } from "../browser/address.ts";
import { surfaceNow } from "../browser/form.ts";
import { followKeyboard } from "../browser/on-screen-keyboard.ts";
import { keepHistoryAs } from "../browser/phone-history.ts";
import { followTextScale } from "../browser/text-scale.ts";
import { installServiceWorker, tintSystemBars } from "../browser/web-app.ts";

const BLANK_DRAFT_LIFE_MS = 7 * 86_400_000;

/** A start on the list leaves an empty draft behind, and a phone starts often. */
function dropOldBlankDrafts({ drafts, route }: Workbench): void {
  for (const [id, draft] of drafts.current)
    if (draft.fresh && isBlank(draft) && id !== route.current.id && Date.now() - draft.fresh.at > BLANK_DRAFT_LIFE_MS)
      drafts.put(id, undefined);
}

function actAsApp({ preferences, onlyTheme, kits, host }: Workbench): void {
  // Without a trusted certificate there is no service worker, and the page works without one.
  if ("serviceWorker" in navigator)
    installServiceWorker().catch((error: unknown) => {
      const isUntrusted = error instanceof DOMException && error.name === "SecurityError";
      if (!isUntrusted) logInPage("The service worker could not be installed")(error);
    });
  const tint = (): unknown => requestAnimationFrame(tintSystemBars);
  for (const source of [preferences.theme, onlyTheme, kits]) source.subscribe(tint);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", tint);
  // A theme's stylesheet.
  document.body.addEventListener("load", ({ target }) => target instanceof HTMLLinkElement && tint(), true);
  tint();

  // An installed app stays open for weeks, and has no button that reloads it.
  let version: string | undefined;
  const compareVersion = (): void => {
    if (host.current.status !== "ready" || (version ??= host.current.state.version) === host.current.state.version)
      return;
    toast("Tau has been updated.", { sticky: true, action: { label: "Reload", run: () => location.reload() } });
  };
  host.subscribe(compareVersion);
  compareVersion();
}

export function startTouch(workbench: Workbench): void {
  const { form, route, drafts, settingsRoute, sidebarOpen } = workbench;
  if (touchPieces.current) return;
  phoneParts.set(pieces);
  touchPieces.set(pieces);
  followMainPages(workbench);
  const device = deviceOf(surfaceNow());
  if (device !== "desktop") {
    document.documentElement.dataset.device = device;
    // The mobile app has its own means for both.
    if (!workbench.platform.app) {
      followTextScale();
      actAsApp(workbench);
    }
    if (visualViewport) followKeyboard(visualViewport);
  }

  const follow = (): void => {
    settingsRoute.set(settingsInAddress());
    if (!namesThread()) return workbench.navigation.showList();
    route.set(routeInAddress(drafts));
    sidebarOpen.set(false);
  };
  let stop: (() => void) | undefined;
  const keepHistory = (): void => {
    stop?.();
    stop = form.current === "phone" ? keepHistoryAs(phonePath(workbench, follow)) : undefined;
  };
  form.subscribe(() => {
    if (stop !== undefined || form.current === "phone") sidebarOpen.set(form.current !== "phone");
    if (form.current === "desktop") workbench.projectFilter.set(undefined);
    keepHistory();
  });
  keepHistory();
  dropOldBlankDrafts(workbench);
}
