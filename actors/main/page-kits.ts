import { waitFor } from "xstate";
import { statusOf } from "../../machines/client/link/connection.ts";
import type { Store } from "../../machines/client/store.ts";
import { isTheme } from "../../machines/kit/permissions.ts";
import type { KitInfo } from "../../machines/protocol/kits.ts";
import { type KitLoader, PageKits } from "../../ui/platform/page-kits.ts";
import type { Platform, Workbench } from "../../ui/workbench.ts";
import { SHOWN_HOST_ID } from "../browser/host-location.ts";
import { bundledFile } from "./bundled.ts";

/** The first frame waits this long for the kits, so that the page is laid out once. */
const KITS_PATIENCE_MS = 500;

/** A theme's stylesheet comes after every kit's, so that it wins on order alone. */
function linkStyles(href: string, theme: boolean): { loaded: Promise<unknown>; remove(): void } {
  const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href });
  // From the window's scheme for kits, its rules could otherwise not be read.
  if (!href.startsWith("/")) link.crossOrigin = "";
  link.dataset.kit = theme ? "theme" : "";
  const loaded = new Promise((resolve) => ["load", "error"].forEach((end) => link.addEventListener(end, resolve)));
  document.body.insertBefore(link, theme ? null : document.body.querySelector("link[data-kit=theme]"));
  return { loaded, remove: () => link.remove() };
}

const kitLoader = ({ kitsOrigin = "", app }: Platform): KitLoader => ({
  // This origin holds the owner's token, so a remote host may switch on only the kits that this Tau has bundled.
  // The same goes for every host of the mobile app, whose page can read the tokens of all of them.
  admits: ({ origin, built }) => (SHOWN_HOST_ID === undefined && !app) || (origin === "bundled" && !built),
  view: async ({ manifest, built }: KitInfo) =>
    built?.script
      ? (await import("./installed-views.ts")).loadInstalledView(kitsOrigin + built.script)
      : bundledFile(manifest.id, (await import("./bundled-views.ts")).VIEWS),
  styles: ({ manifest, built }) =>
    built?.styles ? linkStyles(kitsOrigin + built.styles, isTheme(manifest)) : undefined,
});

/** Keeps the page's kits in step with the host's. Resolves when it is time to draw. */
export async function loadKits(workbench: Workbench, failures: Store<ReadonlyMap<string, string>>): Promise<void> {
  const { loaded } = new PageKits(workbench, kitLoader(workbench.platform), failures);
  const greeted = await waitFor(workbench.connection, (snapshot) => statusOf(snapshot) !== "connecting");
  if (statusOf(greeted) !== "online") return;
  await Promise.race([loaded, new Promise((passed) => setTimeout(passed, KITS_PATIENCE_MS))]);
}
