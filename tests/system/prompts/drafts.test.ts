import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { audit, STILL } from "../../support/audit.ts";
import { draftIs, exchange, hand, png, textFile } from "../../support/composing.ts";
import { journey } from "../../support/journey.ts";
import { use } from "../../support/kits.ts";
import { bubbles } from "./network.ts";

journey(
  "each thread has its own undo history, drafts are marked in the list, and choosing a thread focuses its composer",
  async ({ box, visit }) => {
    const [apples] = ["Apples", "Pears"].map((title) =>
      box.session((session) => session.user(title).reply(`Of ${title}.`)),
    );
    const tau = await visit(apples!.id, STILL);
    await tau.composer.pressSequentially("gone");
    await tau.press("ControlOrMeta+a", "Backspace");
    await tau.page.keyboard.type("kept");
    await tau.list.getByText("Pears").click();
    await tau.shows("Of Pears.");
    await tau.focusIn(tau.composer);
    await tau.press("ControlOrMeta+z", "ControlOrMeta+z", "ControlOrMeta+z");
    expect(await tau.composer.inputValue()).toBe("");
    const marked = tau.list.getByRole("link").filter({ has: tau.page.getByRole("img", { name: "Has a draft" }) });
    expect(await marked.allInnerTexts()).toEqual([expect.stringContaining("Apples")]);
    await audit(tau, "a thread with a draft");

    await tau.log.focus();
    await tau.palette("Apples");
    await tau.focusIn(tau.composer);
    await tau.page.keyboard.type(" and more");
    await draftIs(tau, "kept and more");
  },
);

journey("a question does not change the draft that was already in the composer", async ({ box, visit }) => {
  const questions = [
    { question: "Which systems?", options: [{ label: "Linux" }], multiple: true },
    { question: "Anything else?" },
  ];
  const release = box.model.hold("Long");
  const tau = await visit(undefined, STILL);
  await tau.say("Long");
  await tau.shows("Under way.");
  await tau.say(use("ask_questions", { questions }));
  await draftIs(tau, "");
  await tau.composer.fill("My next prompt");
  release();
  await tau.page.getByRole("checkbox", { name: /^Linux/ }).click();
  await audit(tau, "a question over a draft");
  await tau.button("Answer").click();
  await tau.says("Anything else?");
  await tau.page.getByRole("region", { name: "Question" }).getByText("2 of 2").waitFor();
  await tau.page.getByLabel("Your answer").fill("No");
  await tau.press("Enter");
  await tau.shows("The tool gave:");
  expect(box.model.requests.at(-1)!.results).toEqual(["Which systems?\nLinux\n\nAnything else?\nNo"]);
  await draftIs(tau, "My next prompt");
});

journey(
  "an attached file is shown by name and becomes a chip again in an edit, which can be cancelled",
  async ({ box, visit }) => {
    box.model.on(/^Read/, (_, reply) => reply.say("Done reading."));
    const tau = await visit(undefined, STILL);
    await tau.composer.fill("Read");
    await hand(tau, "drop", [textFile("my notes.txt", "A life")]);
    await draftIs(tau, "Read [my notes.txt] ");
    await tau.composer.press("Enter");
    await tau.shows("Done reading.");
    await tau.settled();
    await exchange(tau, "Later turn");
    await tau.page.getByRole("list", { name: "Attached files" }).getByText("my notes.txt").waitFor();
    expect(await tau.page.locator("body").innerText()).not.toContain("Attached file:");
    await box.tau("quit");
    expect(await box.json("threads")).toMatchObject([{ title: "Read [my notes.txt]" }]);

    await tau.page.reload();
    await tau.composer.fill("Mine");
    await tau.button("Edit from here").first().click();
    await draftIs(tau, "Mine\n\nRead [my notes.txt]");
    await tau.log.getByText("Later turn").first().waitFor({ state: "detached" });
    await tau.says("Editing an earlier prompt");
    await audit(tau, "editing an earlier prompt");
    await tau.button("Cancel the edit").click();
    await tau.shows("You said: Later turn");
    await draftIs(tau, "Mine");

    await tau.composer.fill("");
    await tau.button("Edit from here").first().click();
    await draftIs(tau, "Read [my notes.txt]");
    await tau.composer.press("Enter");
    await expect.poll(() => box.model.prompts).toHaveLength(3);
    const [first, , again] = box.model.prompts;
    expect([again, readFileSync(again!.split("Attached file: ")[1]!, "utf8")]).toEqual([first, "A life"]);
    expect(await tau.button("Cancel the edit").count()).toBe(0);
  },
);

journey("the tree restores the image of a prompt that is not loaded", async ({ box, visit }) => {
  const image = { type: "image", mimeType: "image/png", data: png("", 8, 8).buffer.toString("base64") };
  const content = [{ type: "text", text: "Look at [shot.png]" }, image];
  const { id } = box.session((session) =>
    session
      .add({ message: { role: "user", content, timestamp: 0 } })
      .reply("Seen.")
      .turns(300),
  );
  const tau = await visit(id);
  await tau.shows("Answer 300.");
  await tau.threadMenu("Show the conversation tree");
  await tau.page.getByPlaceholder("Filter the tree").fill("Look at");
  await tau.page.getByRole("option", { name: /Look at/ }).click();
  await draftIs(tau, "Look at [shot.png]");
  await tau.page.locator(".mirror .chip").waitFor();
  await tau.composer.press("Enter");
  await tau.shows("You said: Look at");
  await tau.log.locator(".bubble img").waitFor();
});

journey("a double click acts once, on what was under the pointer", async ({ box, visit }) => {
  const [{ id }, ...unwanted] = [2, 1, 1].map((turns) => box.session((session) => session.turns(turns))) as [
    { id: string },
  ];
  for (const thread of unwanted as { id: string }[]) await box.tau("delete", thread.id);
  const tau = await visit(id);
  // Slow enough for the page to change between the two halves.
  const twice = (name: string) => tau.button(name).first().dblclick({ delay: 150 });

  await tau.button("Trash").click();
  await twice("Restore");
  await tau.press("Escape");
  await tau.page.getByRole("dialog").waitFor({ state: "detached" });
  await tau.page.goto(new URL(`/?thread=${id}`, tau.page.url()).href);
  await tau.button("Edit from here").last().dblclick({ delay: 150 });
  await tau.says("Editing an earlier prompt");

  await tau.button("More").dblclick({ delay: 100 });
  await tau.page.getByRole("menu").waitFor();
  await tau.press("Escape");
  await draftIs(tau, "Question 2");

  box.model.hold("Long");
  await tau.say("Long");
  await tau.shows("Under way.");
  for (const text of ["A", "B", "C"]) await tau.say(text);
  await expect.poll(() => tau.button("Send now").count()).toBe(3);
  await tau.button("Send now").last().dblclick({ delay: 150 });
  await twice("Edit the prompt");
  await tau.button("Stop").click();
  await tau.shows("on hold");
  expect([await bubbles(tau), await tau.composer.inputValue()]).toEqual([["C", "B"], "A"]);
  expect(await box.json("threads")).toHaveLength(2);
});
