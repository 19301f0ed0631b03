import { join } from "node:path";
import { expect } from "vitest";
import { audit } from "../../support/audit.ts";
import { journey } from "../../support/journey.ts";
import { changesIn } from "../../support/reviewing.ts";
import { Finger, PHONE } from "./finger.ts";

const LONG_LINE =
  "export const total = (items) => WWWWWWWWWWWWWWWWWWWWWWWWWWWW.shippingRate * sumOfAllTheItems(items);";

journey(
  "on a phone, a finger alone searches, comments on a line, answers and opens a folder",
  async ({ box, visit }) => {
    const cart = join(box.project, "src/cart.ts");
    box.write(cart, `${LONG_LINE}\nconst tax = 0;\n`);
    box.write(join(box.home, "work/shop/README.md"), "# Shop\n");
    box.git("init", "-q");
    box.git("add", "-A");
    box.git("commit", "-qm", "Start");
    box.write(cart, `${LONG_LINE}\nconst tax = 0.19;\n`);
    const thread = await box.send("Fix the total");
    const tau = await visit(thread, PHONE);
    const { page } = tau;
    const finger = await Finger.on(tau);
    const option = (name: string | RegExp) => page.getByRole("option", { name });
    const more = async (name: string) => {
      await tau.button("More tools").tap();
      await page.getByRole("menuitem", { name, exact: true }).tap();
    };
    const back = async () => {
      await page.evaluate(() => history.back());
      await expect.poll(() => page.evaluate(() => history.state.depth)).toBe(1);
    };
    await tau.shows("You said: Fix the total");

    // No menu names a key.
    await more("Search and commands");
    expect(await option(/^New thread$/).innerText()).toBe("New thread");
    await audit(tau, "a phone's palette");
    await back();
    await tau.button("Files").tap();
    await page.getByRole("treeitem", { name: "src" }).tap();
    await finger.hold(page.getByRole("treeitem", { name: "cart.ts" }), page.getByRole("menu"));
    expect(await page.getByRole("menu").locator("kbd").count()).toBe(0);
    await audit(tau, "a file's menu on a phone");
    await tau.button("Close").last().tap();

    // The text before a match gives way to it, and the editor wraps the line.
    await tau.button(/^Search/).tap();
    await page.getByRole("combobox").fill("shippingRate");
    const isWhole = (mark: Element) =>
      mark.scrollWidth <= mark.clientWidth && mark.getBoundingClientRect().right <= innerWidth;
    expect(
      await option(/cart\.ts/)
        .locator("mark")
        .evaluate(isWhole),
    ).toBe(true);
    await audit(tau, "a search on a phone");
    await option(/cart\.ts/).tap();
    await page.locator(".cm-lineWrapping").waitFor();
    await audit(tau, "a file on a phone");
    await back();

    await more("Review");
    await tau.says("Tap a line to comment on it");
    await changesIn(tau).getByText("const", { exact: true }).last().tap();
    await changesIn(tau).locator("textarea:focus").fill("Name this rate");
    await audit(tau, "a comment on a phone");
    await tau.button("Done").tap();
    await tau.button("Done").waitFor({ state: "hidden" });
    await tau.says("Line 2 · Saved, not sent yet");
    await tau.button("Send 1 comment").tap();
    await tau.shows(/You said: Please address this review comment/);
    await tau.settled();

    await box.tau("run", "--thread", thread, "--detach", "--access", "ask", 'use write {"path":"a.txt","content":"A"}');
    await tau.says("Create a.txt?");
    await audit(tau, "an approval on a phone");
    await tau.button("Allow once").tap();
    await tau.settled();
    await page.getByRole("button", { name: /^Model/ }).tap();
    await option(/^Second/).waitFor();
    await audit(tau, "the models on a phone");
    await back();

    await tau.button("Back").tap();
    await tau.button("New thread").tap();
    await audit(tau, "a new thread on a phone");
    await page.getByRole("button", { name: /^Project/ }).tap();
    await option("Add project…").tap();
    for (const name of [/^work$/, /^shop$/, /^Parent folder/]) await option(name).tap();
    await option(/^shop$/).waitFor();
    await audit(tau, "browsing folders on a phone");
    await option(/^shop$/).tap();
    await option(/^Use this folder.*shop/).tap();
    await tau.says("What should shop do next?");
  },
);
