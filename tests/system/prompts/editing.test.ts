import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { STILL } from "../../support/audit.ts";
import { chooseModel, draftIs, exchange, hand, png } from "../../support/composing.ts";
import { bash, journey } from "../../support/journey.ts";
import { Network } from "./network.ts";

for (const how of ["Edit from here", "Fork from here"])
  journey(`${how} keeps a prompt in Plan mode after the thread has left that mode`, async ({ box, visit }) => {
    const thread = await box.tau("run", "--detach", "--mode", "plan", bash("touch planned"));
    const tau = await visit(thread, STILL);
    await tau.shows("In plan mode nothing is changed");
    await tau.settled();
    await tau.button("Mode: Plan").click();
    await tau.choose(/Default/);
    await exchange(tau, "Go on");
    const branch = async () => {
      await tau.page.locator(".prompt").first().getByRole("button", { name: how }).click();
      await draftIs(tau, bash("touch planned"));
      await tau.button("Mode: Plan").waitFor();
    };
    await branch();
    if (how === "Edit from here") {
      await tau.button("Cancel the edit").click();
      await tau.button("Mode: Default").waitFor();
      await branch();
    }
    await tau.composer.press("Enter");
    await tau.shows("The tool gave: In plan mode nothing is changed");
    expect(existsSync(join(box.project, "planned"))).toBe(false);
  });

journey(
  "an edit keeps its text and can still be cancelled after a second edit, an undone Cancel and an offline send",
  async ({ box, visit }) => {
    const { id } = box.session((session) => session.turns(3));
    const tau = await visit(id, STILL);
    const network = await Network.around(tau);
    await tau.shows("Answer 3.");
    for (const text of ["Question 3", "Question 2"]) {
      await tau.page.locator(".prompt", { hasText: text }).getByRole("button", { name: "Edit from here" }).click();
      await draftIs(tau, text);
    }
    await tau.composer.fill("Rewritten");
    await tau.button("Cancel the edit").click();
    await tau.shows("Answer 3.");
    await draftIs(tau, "");
    await tau.button("Undo").click();
    await draftIs(tau, "Rewritten");
    await tau.log.getByText("Answer 2.").waitFor({ state: "detached" });

    await network.cut();
    await tau.says("Tau is not running");
    await tau.composer.press("Enter");
    await tau.button("Cancel the edit").waitFor({ state: "detached" });
    await tau.button("Edit the prompt").click();
    await network.restore();
    await tau.page.getByText("Tau is not running").waitFor({ state: "detached" });
    await tau.button("Cancel the edit").click();
    await tau.shows("Answer 3.");
    expect(box.model.prompts).toEqual([]);
  },
);

journey("a double click on a dialog's backdrop does not reach what is behind it", async ({ box, visit }) => {
  const { id } = box.session((session) => session.turns(1));
  const tau = await visit(id, STILL);
  const { x, y, width, height } = (await tau.button(/^New thread/).boundingBox())!;
  await tau.press("ControlOrMeta+k");
  await tau.page.getByRole("dialog").waitFor();
  await tau.page.mouse.move(x + width / 2, y + height / 2);
  for (const clickCount of [1, 2]) {
    await tau.page.mouse.down({ clickCount });
    await tau.page.mouse.up({ clickCount });
    await tau.page.getByRole("dialog").waitFor({ state: "detached" });
  }
  await exchange(tau, "Still here");
  expect(await box.json("threads")).toMatchObject([{ id }]);
});

for (const how of ["Edit from here", "Fork from here"])
  journey(`${how} brings back a prompt's model and thinking level, or says that it cannot`, async ({ box, visit }) => {
    const { id } = box.session((session) => {
      for (const [modelId, thinkingLevel] of [
        ["retired", "low"],
        ["second", "high"],
        ["first", "low"],
      ]) {
        session.add({ type: "model_change", provider: "scripted", modelId });
        session.add({ type: "thinking_level_change", thinkingLevel });
        session.user(`On ${modelId}`).reply(`From ${modelId}.`, { model: modelId });
      }
    });
    const tau = await visit(id, STILL);
    await tau.shows("From first.");
    const branchAt = async (text: string) => {
      await tau.page.locator(".prompt", { hasText: text }).getByRole("button", { name: how }).click();
      await draftIs(tau, text);
    };
    await branchAt("On second");
    await tau.button(/^Model: Second/).waitFor();
    if (how === "Edit from here") {
      await tau.button("Cancel the edit").click();
      await tau.button(/^Model: First/).waitFor();
      await branchAt("On second");
    }
    await tau.composer.press("Enter");
    await tau.shows("You said: On second");
    expect(box.model.requests.at(-1)).toMatchObject({ model: "second", effort: "high" });

    await tau.settled();
    await branchAt("On retired");
    await tau.says("This prompt ran on scripted/retired, which is not available any more. It would now run on First.");
    await tau.button(/^Model: First/).waitFor();
  });

journey("a rewind returns a prompt with its settings, and its undo takes them away again", async ({ box, visit }) => {
  const id = await box.tau("run", "--detach", "--mode", "plan", "--model", "scripted/second", "Think it over");
  const tau = await visit(id, STILL);
  await tau.shows("You said: Think it over");
  await tau.settled();
  await tau.button("Mode: Plan").click();
  await tau.choose(/Default/);
  await chooseModel(tau, "first");
  await exchange(tau, "Go on");
  await tau.log.locator(".prompt").first().hover();
  await tau.button("Rewind to here").first().click();
  await tau.page.getByRole("dialog").getByRole("button", { name: "Rewind", exact: true }).click();
  await draftIs(tau, "Think it over");
  await tau.button("Mode: Plan").waitFor();
  await tau.button(/^Model: Second/).waitFor();
  await tau.button("Undo").click();
  await tau.shows("You said: Go on");
  await tau.button("Mode: Default").waitFor();
  await tau.button(/^Model: First/).waitFor();
});

journey("a rewind returns a prompt with its image", async ({ visit }) => {
  const tau = await visit(undefined, STILL);
  await hand(tau, "paste", [png("shot.png", 8, 8)]);
  await draftIs(tau, "[shot.png] ");
  await tau.composer.press("Enter");
  await tau.log.locator(".prompt img").waitFor();
  await tau.settled();
  await tau.log.locator(".prompt").hover();
  await tau.button("Rewind to here").click();
  await tau.page.getByRole("dialog").getByRole("button", { name: "Rewind", exact: true }).click();
  await tau.log.locator(".prompt").waitFor({ state: "detached" });
  await draftIs(tau, "[shot.png]");
  await tau.composer.press("Enter");
  await tau.log.locator(".prompt img").waitFor();
});
