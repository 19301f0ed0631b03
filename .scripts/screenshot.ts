// `npm run screenshot`: the README's picture, taken of the demo.
import { join } from "node:path";
import { inRoot } from "../.config/paths.ts";
import { launchBrowser, TauPage } from "../tests/support/browser.ts";
import { Sandbox } from "../tests/support/sandbox.ts";
import { buildIfStale } from "./building.ts";
import { DEMO_FILES, demoScript } from "./demo-script.ts";

const EARLIER = [
  "Add a coupon field to the checkout",
  "Why is the search slow?",
  "Upgrade the linter",
  "Write the release notes",
];

await buildIfStale();
const box = await Sandbox.create({ projectName: "basket", modelName: "Scripted demo", script: demoScript(0) });
const browser = await launchBrowser();
try {
  for (const [path, text] of Object.entries(DEMO_FILES)) box.write(join(box.project, path), text);
  for (const step of ["init -qb main", "add .", "commit -qm Start"]) box.git(...step.split(" "));
  for (const [index, title] of EARLIER.entries())
    box.session((session) => session.user(title), { ageMs: (index + 1) ** 2 * 9_000_000 });
  const tau = await TauPage.open(browser, await box.link(), { viewport: { width: 1440, height: 1020 } });
  await tau.say("Why is the total wrong?");
  await tau.shows("The test passes.");
  await tau.settled();
  await tau.page.keyboard.press("Alt+Shift+T");
  await tau.log.locator(".syntax-keyword").first().waitFor();
  await tau.log.getByRole("button", { name: "src/total.js", exact: true }).last().click();
  await tau.composer.focus();
  await tau.page.getByRole("tab", { name: "total.js modified" }).dblclick();
  await tau.page.locator(".cm-line span").first().waitFor();
  await tau.composer.click();
  await tau.page.screenshot({ path: inRoot("docs/screenshot.png") });
} finally {
  await browser.close();
  await box.close();
}
