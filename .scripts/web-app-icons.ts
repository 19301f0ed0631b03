// `node .scripts/web-app-icons.ts`: draws the installed web app's and the iOS app's icons from the mark.
import { readFileSync } from "node:fs";
import { inRoot } from "../.config/paths.ts";
import { launchBrowser } from "../tests/support/browser.ts";

const mark = readFileSync(inRoot("actors/main/icon.svg"), "utf8");
/** For a system that cuts its own shape out of the icon. */
const full = mark.replace(/ rx="\d+"/, "");
/** Android's status bar uses only the outline. */
const glyph = mark.replace(/<rect[^>]*>/, "").replace("0 0 32 32", "6 7 20 20");
const ICONS = {
  "app-192": mark,
  "app-512": mark,
  "full-180": full,
  "full-512": full,
  "glyph-96": glyph,
  "ios-1024": full,
};

await using browser = await launchBrowser();
for (const [name, svg] of Object.entries(ICONS)) {
  const size = Number(name.split("-")[1]);
  const isIos = name.startsWith("ios");
  const page = await browser.newPage({ viewport: { width: size, height: size } });
  await page.setContent(`<style>body { margin: 0 } svg { display: block }</style>${svg}`);
  await page.screenshot({
    path: inRoot(`actors/main/${isIos ? "mobile/icon" : `public/icons/${name}`}.png`),
    omitBackground: !isIos,
  });
}
