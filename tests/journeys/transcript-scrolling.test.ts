import { expect } from "vitest";
import type { TauPage } from "../support/browser.ts";
import { journey } from "../support/journey.ts";
import { firstVisibleBlock, exactly, frames, inView, scrollBy, topOf } from "../support/reading.ts";
import type { Reply } from "../support/scripted-model.ts";

const paragraphs = (name: string, count: number) =>
  Array.from({ length: count }, (_, at) => `${name} ${at + 1}.\n\n`).join("");
const comesIntoView = (tau: TauPage, text: string) => expect.poll(() => inView(exactly(tau, text))).toBe(true);

/** Does something, and checks that what was being read has not moved. */
async function staysStill(tau: TauPage, act: () => Promise<unknown>) {
  const read = await firstVisibleBlock(tau);
  const before = await topOf(read);
  await act();
  await frames(tau);
  expect(Math.abs((await topOf(read)) - before)).toBeLessThanOrEqual(1);
}

journey(
  "the transcript follows a stream only when at the bottom, and keeps the position and selection",
  async ({ box, visit }) => {
    const [speaking, finished] = [Promise.withResolvers<Reply>(), Promise.withResolvers<void>()];
    box.model.on("Write", ({ results }, reply) => {
      if (results.length > 0) {
        speaking.resolve(reply);
        return finished.promise;
      }
      reply.say(paragraphs("Plan", 40));
      return reply.call("bash", { command: "true" });
    });
    const tau = await visit(box.session((session) => session.turns(3)).id);
    await tau.say("Write");
    const reply = await speaking.promise;
    reply.say(paragraphs("First", 40));
    await comesIntoView(tau, "First 40.");

    await scrollBy(tau, -400);
    await staysStill(tau, () => {
      reply.say(paragraphs("Second", 40));
      return tau.shows("Second 40.");
    });
    await tau.button("Jump to latest").click();
    reply.say("Choose these words");
    await comesIntoView(tau, "Choose these words");

    await exactly(tau, "Choose these words").dblclick({ position: { x: 10, y: 10 } });
    await staysStill(tau, () => {
      reply.say(` and **more**.\n\n${paragraphs("Third", 20)}`);
      return tau.shows("Third 20.");
    });
    expect(await tau.page.evaluate(() => getSelection()?.toString().trim())).toBe("Choose");

    await exactly(tau, "Plan 20.").click();
    await frames(tau);
    await staysStill(tau, () => {
      finished.resolve();
      return tau.settled();
    });
    expect(await inView(exactly(tau, "Plan 20."))).toBe(true);

    await tau.say("Thanks");
    await comesIntoView(tau, "You said: Thanks");
    expect(await tau.button("Jump to latest").count()).toBe(0);
  },
);

journey("10,000 turns load page by page without a scroll jump, and the DOM stays small", async ({ box, visit }) => {
  const others = Array.from({ length: 8 }, (_, at) => `Other ${at}`);
  for (const title of others) box.session((session) => session.user(title).reply(`${title} is done.`));
  const tau = await visit(box.session((session) => session.turns(10_000)).id);
  await comesIntoView(tau, "Answer 10000.");

  // A short way up is not the end, though the composer could fold by as much.
  await frames(tau);
  const answerTop = await topOf(exactly(tau, "Answer 10000."));
  await scrollBy(tau, -30);
  expect(await topOf(exactly(tau, "Answer 10000."))).toBe(answerTop + 30);
  await scrollBy(tau, 30);

  const fold = tau.button("Worked for a moment").last();
  await frames(tau);
  const foldTop = await topOf(fold);
  await fold.click();
  await tau.button("Ran make step10000").click();
  await exactly(tau, "output 10000").waitFor();
  expect(await topOf(fold)).toBe(foldTop);

  await scrollBy(tau, -300);
  for (let step = 0; step < 25; step++) {
    const read = await firstVisibleBlock(tau);
    const before = await topOf(read);
    const moved = await tau.log.evaluate((log) => {
      const pixels = Math.min(log.scrollTop, 600);
      log.scrollBy(0, -pixels);
      return pixels;
    });
    await frames(tau, 4);
    expect(Math.abs((await topOf(read)) - before - moved)).toBeLessThanOrEqual(2);
  }
  expect(await exactly(tau, "output 10000").count()).toBe(0);

  // After eight others, the page has let go of the thread's loaded rows.
  const left = await firstVisibleBlock(tau);
  for (const visited of [others.slice(0, 1), others]) {
    await staysStill(tau, async () => {
      for (const title of visited) {
        await tau.list.getByText(title).click();
        await tau.shows(`${title} is done.`);
      }
      await tau.list.getByText("Question 1", { exact: true }).click();
      await left.waitFor();
    });
  }

  await tau.log.press("Home");
  await comesIntoView(tau, "Question 1");
  expect(await tau.page.locator("*").count()).toBeLessThan(3000);
  await tau.log.press("End");
  await comesIntoView(tau, "Answer 10000.");
  await exactly(tau, "output 10000").waitFor();
});

journey("find and search reach messages that are not loaded yet", async ({ box, visit }) => {
  const lines = paragraphs("line", 60);
  const { id } = box.session((session) =>
    session
      .user("The long one")
      .tool("bash", { command: "cat log" }, `a needle in the output\n${lines}`)
      .reply("Read.")
      .user("Go on")
      .reply(`A thimble.\n\n${lines}A needle in the reply.`)
      .turns(600),
  );
  const tau = await visit(id);
  /** Whether a marked match can be seen: nothing covers or clips it. */
  const showsMark = (text: string) =>
    expect
      .poll(() =>
        tau.page.evaluate(() =>
          [...(CSS.highlights.get("found") ?? [])].flatMap((range) => {
            const { x, y, height } = (range as Range).getBoundingClientRect();
            const holder = range.endContainer.parentElement;
            return document.elementFromPoint(x + 2, y + height / 2) === holder
              ? holder?.textContent.split("\n")[0]
              : [];
          }),
        ),
      )
      .toEqual([text]);
  await comesIntoView(tau, "Answer 600.");
  await tau.page.keyboard.press("ControlOrMeta+f");
  const field = tau.page.getByRole("textbox", { name: "Find in thread" });
  await field.fill("thimble");
  await showsMark("A thimble.");
  await field.fill("NEEDLE");
  await tau.says("1 of 2");
  await showsMark("A needle in the reply.");
  await field.press("Enter");
  await showsMark("a needle in the output");
  await field.press("Escape");

  // Closing the call that was found leaves the fold around it open.
  await tau.button("Ran cat log").click();
  await tau.log.getByRole("button", { name: "Ran cat log", expanded: false }).waitFor();

  await tau
    .button(/^New thread/)
    .first()
    .click();
  await tau.page.reload();
  await tau.composer.waitFor();
  for (let time = 0; time < 2; time++) {
    await tau.page.keyboard.press("ControlOrMeta+k");
    await tau.page.getByPlaceholder("Search commands, threads and settings").fill("needle in the reply");
    await tau.page.getByRole("option", { name: /needle in the reply/ }).click();
    await showsMark("A needle in the reply.");
    await tau.button("Jump to latest").click();
    await comesIntoView(tau, "Answer 600.");
  }
});
