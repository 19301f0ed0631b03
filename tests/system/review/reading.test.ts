import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../../support/audit.ts";
import { bash, journey } from "../../support/journey.ts";
import { changesIn, commentOn, sendComments } from "../../support/reviewing.ts";

const LINES = Array.from({ length: 90 }, (_, at) => `export const step${at + 1} = price(${at + 1}, "net");\n`).join("");

journey(
  "Review shows words, context, renames, images and line endings, and an old comment gets its line's new number",
  async ({ box, visit }) => {
    const at = (path: string) => join(box.project, path);
    box.write(at("steps.ts"), LINES);
    box.write(at("endings.txt"), "One\r\nTwo\r\n");
    box.write(at("before.md"), "# Moved\n");
    const tau = await visit(box.session((session) => session.user("Hello").reply("Hello.")).id, STILL);
    const picture = (width: number) => tau.page.screenshot({ clip: { x: 0, y: 0, width, height: 120 } });
    writeFileSync(at("logo.png"), await picture(200));
    box.git("init", "-q");
    box.git("add", ".");
    box.git("commit", "-qm", "Start");
    writeFileSync(join(box.home, "logo.png"), await picture(240));
    const edit = `sed -i '50s/net/gross/' steps.ts; printf 'One\\nTwo\\n' > endings.txt; cp ~/logo.png logo.png`;
    await tau.say(bash(edit));
    const turnFiles = tau.page.getByRole("group", { name: "Changed files" });
    await turnFiles.getByRole("button", { name: "3 files changed in this turn" }).waitFor();
    await tau.say(bash("sed -i '1i // a\\n// b\\n// c' steps.ts"));
    await turnFiles.getByRole("button", { name: "1 file changed in this turn" }).waitFor();

    await turnFiles.getByRole("button", { name: "3 files changed in this turn" }).click();
    const changes = changesIn(tau);
    const showsImages = async () => {
      await changes.getByText("Before · 200 × 120").waitFor();
      await changes.getByText("After · 240 × 120").waitFor();
    };
    await showsImages();
    await changes.getByText("Only the line endings changed, from CRLF to LF").waitFor();
    await expect.poll(() => changes.getByRole("img", { name: "CRLF" }).count()).toBe(2);
    await changes.getByRole("button", { name: "Show 46 unchanged lines" }).scrollIntoViewIfNeeded();
    await audit(tau, "Review of an image");
    await tau.button("Swipe").click();
    await changes.getByRole("slider").fill("30");
    await audit(tau, "Review, swiping an image");
    await changes.getByLabel("Viewed logo.png").click();
    await expect.poll(() => changes.locator("mark").allTextContents()).toEqual(["net", "gross"]);
    await commentOn(tau, "gross", "Why gross?");
    await tau.button("Show 20 lines above hunk 1 of steps.ts").click();
    await tau.button("Show 26 unchanged lines").waitFor();
    await commentOn(tau, "step30 ", "And this one");
    await audit(tau, "Review with more context");
    await sendComments(tau);
    await tau.shows(/You said: Please address/);
    await tau.settled();
    expect(box.model.prompts.find((prompt) => prompt.startsWith("Please"))).toMatch(
      /steps\.ts:33\n> export const step30 [^]*steps\.ts:53\n> export const step50 /,
    );
    expect(readFileSync(at("steps.ts"), "utf8").split("\n")[52]).toContain("gross");

    renameSync(at("before.md"), at("after.md"));
    await tau.page.reload();
    await tau.button("4 files changed").click();
    await changes.getByText("renamed from before.md").waitFor();
    await changes.getByLabel("Viewed logo.png").click();
    await showsImages();
    await audit(tau, "Review with a rename");
    await tau.button("Stage all").click();
    await tau.button("Unstage all").waitFor();
    expect(box.git("status", "--porcelain")).toContain(
      "R  before.md -> after.md\nM  endings.txt\nM  logo.png\nM  steps.ts",
    );
    await tau.button("Unstage all").click();
    await tau.button("Stage all").waitFor();
  },
);

journey("a comment follows a file that was never tracked through a later turn's rename", async ({ box, visit }) => {
  box.git("init", "-q");
  box.git("commit", "-qm", "Start", "--allow-empty");
  const tau = await visit(box.session((session) => session.user("Hello").reply("Hello.")).id, STILL);
  const changed = tau.page.getByRole("button", { name: "1 file changed in this turn" });
  await tau.say(bash("seq -f 'line %g.' 12 > draft.txt"));
  await changed.waitFor();
  await tau.say(bash("mv draft.txt final.txt; sed -i '1i top' final.txt"));
  await expect.poll(() => changed.count()).toBe(2);
  await changed.first().click();
  await commentOn(tau, "line 5.", "Why five?");
  await sendComments(tau);
  await expect
    .poll(() => box.model.prompts.find((prompt) => prompt.startsWith("Please")))
    .toContain("final.txt:6\n> line 5.");
});
