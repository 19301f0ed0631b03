import { join } from "node:path";
import { expect } from "vitest";
import { journey } from "../support/journey.ts";

journey(
  "Thread Titles: a small model of the same provider names a thread, unless the user has named it",
  async ({ box, visit }) => {
    const provider = (models: Record<string, number>) => ({
      baseUrl: box.model.url,
      api: "openai-completions",
      apiKey: "none",
      models: Object.entries(models).map(([id, price]) => ({
        id,
        cost: { input: price, output: price, cacheRead: 0, cacheWrite: 0 },
      })),
    });
    box.write(join(box.agentDir, "models.json"), {
      providers: { scripted: provider({ first: 10, "first-mini": 2 }), other: provider({ "other-nano": 1 }) },
    });
    const renamed = Promise.withResolvers<void>();
    const asked = () =>
      box.model.requests.filter(({ hasTools }) => !hasTools).map(({ model, prompt }) => `${model}: ${prompt}`);
    box.model.on("Mine to name", async ({ hasTools }, reply) => {
      if (!hasTools) await renamed.promise;
      reply.say("Too late");
    });
    box.model.on("The login is broken", ({ hasTools }, reply) => reply.say(hasTools ? "On it." : '"Fix the login."'));

    box.model.on("Unlucky", ({ hasTools }, reply) => (hasTools ? reply.say("On it.") : reply.fail(400, "No.")));

    const tau = await visit();
    await tau.say("Mine to name");
    await expect.poll(asked).toEqual(["first-mini: Mine to name"]);
    await tau.threadMenu("Rename");
    await tau.focusIn(tau.page.getByRole("dialog").locator("input"));
    await tau.page.getByRole("dialog").locator("input").fill("My own name");
    await tau.press("Enter");
    await tau.list.getByText("My own name").waitFor();
    renamed.resolve();

    await Promise.all([box.send("/unknown command"), box.send("Unlucky")]);
    await expect.poll(asked).toContain("first-mini: Unlucky");

    await tau.palette("Name threads with", "other-nano");
    await box.send("The login is broken");
    await tau.list.getByText("Fix the login", { exact: true }).waitFor();
    expect(asked()).toEqual(["first-mini: Mine to name", "first-mini: Unlucky", "other-nano: The login is broken"]);
    await tau.list.getByText("Unlucky", { exact: true }).waitFor();
    expect(await tau.page.locator("h1").textContent()).toBe("My own name");
  },
);
