import { expect } from "vitest";
import { journey } from "../support/journey.ts";

journey("the list reaches the oldest of many threads, and the keyboard and Back work in it", async ({ box, visit }) => {
  for (let age = 0; age < 400; age++)
    box.session((session) => session.user(`Thread ${age}`).reply(`Reply ${age}`), { ageMs: (age + 1) * 60_000 });
  await box.tau("threads");
  const tau = await visit();
  await tau.list.getByText("Thread 0", { exact: true }).click();
  await tau.shows("Reply 0");
  await tau.page.keyboard.press("ArrowDown");
  await tau.page.keyboard.press("Enter");
  await tau.shows("Reply 1");
  await tau.page.goBack();
  await tau.shows("Reply 0");

  await expect
    .poll(() => tau.list.evaluate((list) => ((list.scrollTop = list.scrollHeight), list.textContent)))
    .toContain("Thread 399");
  expect(await tau.list.getByRole("link").count()).toBeLessThan(60);
});

journey("a draft is a row: kept with text, dropped without, and the thread's own once sent", async ({ box, visit }) => {
  box.session((session) => session.user("Earlier").reply("Reply"));
  const tau = await visit();
  const rows = async () => (await tau.list.getByRole("link").allInnerTexts()).map((text) => text.split("\n")[0]);
  await expect.poll(rows).toEqual(["New thread", "Earlier"]);
  await tau.composer.fill("An idea\nin two lines");
  await tau.button("New thread").click();
  await expect.poll(rows).toEqual(["New thread", "An idea", "Earlier"]);
  await tau.list.getByText("Earlier").click();
  await tau.page.reload();
  await expect.poll(rows).toEqual(["An idea", "Earlier"]);

  await tau.button("Discard the draft").click();
  await expect.poll(rows).toEqual(["Earlier"]);
  await tau.button("Undo").click();
  await tau.list.getByText("An idea").click();
  await tau.composer.press("Enter");
  await tau.shows("You said: An idea");
  expect(await rows()).toEqual(["An idea in two lines", "Earlier"]);
});

journey("safe mode loads no kit and no Pi extension, and still reaches a thread", async ({ box, visit }) => {
  box.extension("exits", "process.exit(7);");
  box.session((session) => session.turns(1));
  await box.host("--safe");
  const tau = await visit();
  await tau.says("Safe mode.");
  await tau.button("Search").click();
  await tau.page.getByRole("option", { name: "Question 1" }).click();
  await tau.say("Safely");
  await tau.shows("You said: Safely");
  expect(await tau.list.count()).toBe(0);
});
