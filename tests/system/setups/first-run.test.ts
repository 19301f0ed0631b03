import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { TauPage } from "../../support/browser.ts";
import { journey } from "../../support/journey.ts";

const guideOf = ({ page }: TauPage) => page.getByRole("region", { name: "Welcome to Tau" });
const hasClosedGuide = ({ page }: TauPage) =>
  expect.poll(() => page.evaluate(() => localStorage.getItem("tau.onboarding/seen"))).toBe("true");

journey(
  "a new user whose Pi already works gets the sandbox from the guide, until they choose otherwise",
  async ({ box, visit }) => {
    box.session((session) => session.turns(1));
    const config = join(box.home, ".tau/config.json");
    const tau = await visit();
    await tau.button("Get started").click();
    await tau.button("Access: Sandbox").waitFor();
    expect(JSON.parse(readFileSync(config, "utf8"))).toEqual({ access: { default: "sandbox" } });
    for (const title of ["Connect a model", "Choose a project", "Set an access level"]) {
      await tau.button("Continue").click();
      await tau.says(title);
    }
    await guideOf(tau)
      .getByRole("radio", { name: /^Sandbox ?Recommended/, checked: true })
      .waitFor();

    await guideOf(tau)
      .getByRole("radio", { name: /^Agent's own/ })
      .click();
    await tau.button(/^Access: (?!Sandbox)/).waitFor();
    await tau.page.reload();
    await guideOf(tau).getByText("Recommended").waitFor();
    await tau.say("Hello");
    await tau.shows("Hello");
    await hasClosedGuide(tau);
    expect(JSON.parse(readFileSync(config, "utf8"))).toEqual({ access: { default: "default" } });
  },
);

journey(
  "ignoring the guide changes no setting, and a host that has been used does not show it",
  async ({ box, visit }) => {
    const tau = await visit();
    await guideOf(tau).waitFor();
    await tau.say("Hello");
    await tau.shows("Hello");
    await tau.settled();
    await hasClosedGuide(tau);

    const otherBrowser = await visit();
    await hasClosedGuide(otherBrowser);
    expect(await guideOf(otherBrowser).count()).toBe(0);
    await otherBrowser.say("/welcome");
    await otherBrowser.button("Get started").click();
    await otherBrowser.says("Comes with Tau");
    for (let step = 1; step < 4; step++) await otherBrowser.button("Continue").click();
    await guideOf(otherBrowser).getByText("Recommended").waitFor();
    expect(existsSync(join(box.home, ".tau/config.json"))).toBe(false);
  },
);
