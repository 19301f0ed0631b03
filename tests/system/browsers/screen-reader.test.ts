// What Orca left unsaid in a conversation. See docs/browsers.md for how to listen to it again.
import { expect } from "vitest";
import { bash, journey } from "../../support/journey.ts";

journey(
  "a screen reader is told which thread has opened, and which command waits for approval",
  async ({ box, visit }) => {
    const { id } = box.session((session) => session.user("Old chore").reply("Done."));
    await box.tau("run", "--detach", "--access", "ask", bash("touch marker"));
    const tau = await visit(id);
    await tau.shows("Done.");
    // An announcement is removed after a few seconds, so each one is recorded.
    const heard = await tau.page.locator(".announcer").evaluateHandle((announcer) => {
      const texts: string[] = [];
      new MutationObserver(() => texts.push(announcer.textContent)).observe(announcer, { childList: true });
      return texts;
    });
    const spoken = () => expect.poll(async () => (await heard.jsonValue()).join(" "));

    await tau.list.getByRole("link", { name: /use bash/ }).click();
    await spoken().toMatch(/Opened use bash .*The agent is waiting for your answer: Run this command\? touch marker/);
    const description = await tau
      .button("Allow once")
      .evaluate((button) => button.ariaDescribedByElements?.map(({ textContent }) => textContent));
    expect(description).toEqual(["Run this command?", "touch marker"]);
  },
);
