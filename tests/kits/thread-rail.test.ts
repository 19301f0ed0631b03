import { join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../support/audit.ts";
import { journey } from "../support/journey.ts";

journey("threads are listed by project and by recency, with marks that every client shares", async ({ box, visit }) => {
  const add = (title: string, minutes: number, cwd?: string) =>
    box.session((session) => session.user(title).reply(`Reply to ${title}`), { ageMs: minutes * 60_000, cwd }).id;
  const ids = Array.from({ length: 320 }, (_, age) => add(`Thread ${age}`, age + 1));
  add("Elsewhere", 1.5, join(box.home, "other"));
  add("Ancient", 1000, join(box.home, "attic"));
  await box.tau("threads");
  const tau = await visit(ids[0], STILL);
  const row = (title: string) => tau.list.getByRole("link").filter({ has: tau.page.getByText(title, { exact: true }) });
  const first = (count: number) =>
    expect.poll(async () => (await tau.list.locator(".thread-row-title").allTextContents()).slice(0, count));
  const act = async (title: string, entry: string) => {
    await row(title).click({ button: "right" });
    await tau.choose(entry);
  };
  const list = async (name: string) => {
    await tau.button(/^List:/).click();
    await tau.choose(name);
  };

  // The third project has no thread on the first page.
  await tau.button("Threads of attic").click();
  await row("Ancient").waitFor();
  await row("Elsewhere").waitFor();
  await act("Ancient", "Pin");
  await first(2).toEqual(["Ancient", "Thread 0"]);
  await audit(tau, "the rail");
  await tau.button("Show older threads of project").click();
  await row("Thread 12").waitFor();
  await tau.button("Threads of project").click();
  await first(9).toEqual(["Ancient", "Elsewhere"]);

  await list("By last activity");
  await first(4).toEqual(["Ancient", "Thread 0", "Elsewhere", "Thread 1"]);
  for (const [key, title] of [
    ["Control+4", "Thread 1"],
    ["Alt+j", "Thread 2"],
    ["Alt+k", "Thread 1"],
  ] as const) {
    await tau.press(key);
    await tau.shows(`Reply to ${title}`);
  }
  await row("Thread 2").press("ArrowDown");
  await tau.press("Enter");
  await tau.shows("Reply to Thread 3");
  await tau.page.goBack();
  await tau.shows("Reply to Thread 1");

  await tau.page.clock.install();
  await act("Thread 0", "Mark as done");
  await act("Elsewhere", "Archive");
  await act("Thread 2", "Archive");
  await first(3).toEqual(["Ancient", "Thread 1", "Thread 3"]);
  await tau.press("Control+Alt+z");
  await first(3).toEqual(["Ancient", "Thread 1", "Thread 2"]);
  expect(await tau.page.locator(".toast:not([data-ending-style])", { hasText: "is archived" }).count()).toBe(0);
  await expect
    .poll(() => tau.list.evaluate((nav) => ((nav.scrollTop = nav.scrollHeight), nav.textContent)))
    .toContain("Thread 319");
  expect(await tau.list.getByRole("link").count()).toBeLessThan(60);
  await act("Thread 319", "Snooze…");
  await tau.pick("For an hour");
  await row("Thread 319").waitFor({ state: "detached" });

  // With nothing remembered and one page loaded, this is what any other client sees.
  await tau.page.evaluate(() => localStorage.removeItem("tau.thread-rail.marks"));
  await tau.page.reload();
  await first(3).toEqual(["Ancient", "Thread 1", "Thread 2"]);
  await box.tau("run", "--thread", ids[0]!, "One more thing");
  await row("Thread 0").filter({ hasText: "Unread" }).waitFor();
  await tau.page.clock.fastForward("01:00:01");
  await first(3).toEqual(["Ancient", "Thread 319", "Thread 0"]);
  await row("Thread 319").filter({ hasText: "Unread" }).click();
  await row("Thread 319").filter({ hasNotText: "Unread" }).waitFor();

  await list("Archived");
  await first(9).toEqual(["Elsewhere"]);
  await act("Elsewhere", "Move back to the list");
  await tau.says("No archived threads");
  await tau.button("Undo").first().click();
  await row("Elsewhere").waitFor();
});

journey(
  "a draft has a row while it has text, and the row becomes its thread's once it is sent",
  async ({ box, visit }) => {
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
  },
);

journey("safe mode loads no kit and no Pi extension, and can still open a thread", async ({ box, visit }) => {
  box.extension("exits", "process.exit(7);");
  box.session((session) => session.turns(1));
  await box.host("--safe");
  const tau = await visit();
  await tau.says("Safe mode.");
  await tau.composer.fill("An idea");
  await tau.button("Search").click();
  await tau.page.getByRole("option", { name: "Question 1" }).click();
  await tau.shows("Answer 1.");
  await tau.say("Safely");
  await tau.shows("You said: Safely");
  await tau.palette("An idea");
  await expect.poll(() => tau.composer.inputValue()).toBe("An idea");
  expect(await tau.list.count()).toBe(0);
});
