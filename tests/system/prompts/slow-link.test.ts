import { expect } from "vitest";
import { STILL } from "../../support/audit.ts";
import { journey } from "../../support/journey.ts";
import { Network } from "./network.ts";

journey("on a slow link, a prompt does not overtake the Stop that came before it", async ({ box, visit }) => {
  box.model.hold("Long");
  const tau = await visit(await box.send("Long"), STILL);
  const network = await Network.around(tau);
  await expect.poll(() => box.model.prompts).toEqual(["Long"]);
  await tau.composer.fill("Instead");
  network.delayMs = 400;
  await tau.button(/^Stop/).click();
  await tau.composer.press("Enter");
  await tau.shows("You said: Instead");
});
