import { join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../support/audit.ts";
import { journey } from "../support/journey.ts";
import { standInFor } from "../support/providers.ts";
import { entry, startPublisher } from "../support/publisher.ts";
import type { Sandbox } from "../support/sandbox.ts";

/** Gives one of Pi's own providers a model on the scripted one, by way of Pi's copy of its online catalog. */
function scriptGroq(box: Sandbox) {
  const cost = { input: 9, output: 9, cacheRead: 0, cacheWrite: 0 };
  const served = { provider: "groq", api: "openai-completions", baseUrl: box.model.url, reasoning: false };
  const base = { ...served, id: "base", name: "Base", input: ["text"], contextWindow: 900_000, maxTokens: 900, cost };
  box.write(join(box.agentDir, "models-store.json"), { groq: { models: [base], lastModified: Date.UTC(2200, 0) } });
  box.write(join(box.agentDir, "auth.json"), { groq: { type: "api_key", key: "made-up" } });
}

const settingsOf = (values: object) => ({
  kitSettings: Object.fromEntries(Object.entries(values).map(([name, value]) => [`tau.model-catalog/${name}`, value])),
});

journey(
  "Model Catalog: it only adds models, they can run turns, and the stored copy works without the server",
  async ({ box }) => {
    scriptGroq(box);
    standInFor(box, "openai");
    const publisher = await startPublisher();
    const abilities = { contextWindow: 500_000, input: ["text", "image"], thinkingLevels: ["low", "xhigh"] };
    const models = [
      entry("next", { ...abilities, releaseDate: "2026-03-31" }),
      entry("next-mini"),
      entry("beside", { provider: "openai", like: "stand-in" }),
      entry("base", { name: "Pi lists it" }),
      entry("orphan", { like: "unknown" }),
      entry("third", { provider: "scripted", like: "first" }),
      entry("stray", { provider: "unknown" }),
    ];
    publisher.publish({ revision: 1, models });
    const { url, key } = publisher;

    box.write(join(box.project, ".tau/config.json"), settingsOf({ url, key }));
    box.write(join(box.agentDir, "trust.json"), { [box.project]: true });
    await box.tau("run", "Before");
    const thread = (await box.json<{ id: string }[]>("threads"))[0]!.id;
    const before = await box.json<{ key: string }[]>("models");
    expect(publisher.requests).toEqual([]);

    box.config(settingsOf({ url, key }));
    const listed = () => box.json<{ key: string }[]>("models");
    let after = before;
    await expect.poll(async () => (after = await listed()).length).toBeGreaterThan(before.length);
    expect(after).toEqual(expect.arrayContaining(before));
    expect(after.filter((model) => !before.some((known) => known.key === model.key))).toMatchObject([
      {
        key: "groq/next",
        contextWindow: 500_000,
        images: true,
        thinkingLevels: ["low", "xhigh"],
        price: { input: 2, output: 8 },
        releasedAt: Date.UTC(2026, 2, 31),
      },
      { key: "groq/next-mini", contextWindow: 900_000, images: false, thinkingLevels: [] },
      { key: "openai/beside" },
    ]);
    await box.tau("run", "--thread", thread, "--model", "openai/beside", "In a live thread");

    await box.tau("quit");
    publisher.close();
    box.config(settingsOf({ url: "file:///overridden" }));
    Object.assign(box.env, { TAU_MODEL_CATALOG_URL: url, TAU_MODEL_CATALOG_KEY: key });
    expect(await box.tau("run", "--model", "groq/next", "Offline")).toBe("You said: Offline");
    // The last is the request for a title, which goes to the provider's cheapest small model.
    await expect
      .poll(() => box.model.requests.map(({ model }) => model))
      .toEqual(["stand-in", "beside", "next", "next-mini"]);
    expect(publisher.requests).toEqual(["/models.json", "/models.json.sig"]);
  },
);

journey(
  "Model Catalog: Settings configures it and says why a catalog was refused, and sorting by Newest fetches release dates",
  async ({ box, visit }) => {
    scriptGroq(box);
    const publisher = await startPublisher();
    publisher.publish({ revision: 7, models: [entry("next", { name: "Next One" })] });
    const dated = { first: { release_date: "2024-02" }, second: { release_date: "2025-05-06" } };
    publisher.files.set(
      "/api.json",
      JSON.stringify({ scripted: { models: dated }, groq: { models: { next: { release_date: "2025-07-01" } } } }),
    );
    box.env.TAU_RELEASE_DATES_URL = new URL("/api.json", publisher.url).href;
    const tau = await visit(undefined, STILL);
    await tau.palette("Model catalog");
    await tau.says("Off until an address and a key are set.");
    const fill = async (name: string, text: string) => {
      await tau.page.getByRole("textbox", { name }).fill(text);
      await tau.press("Enter");
    };
    await fill("Public key", "not a key");
    await tau.says("The key must be an Ed25519 public key");
    await fill("Address", publisher.url);
    await fill("Public key", publisher.key);
    await tau.says("The picker offers 1 of its 1 model.");

    publisher.publish({ revision: 6, models: [] });
    await tau.button("Refresh").click();
    await tau.says("Its revision, 6, is lower than 7");
    await tau.says("On. Tau checks once a day.");
    publisher.files.set("/models.json", JSON.stringify({ revision: 8, models: [] }));
    await tau.button("Refresh").click();
    await tau.says("Its signature does not match");
    await tau.says("Revision 7 stays in use");
    await audit(tau, "a refused catalog");

    await tau.press("Escape");
    await tau.button("Model: First").click();
    await tau.button("Sort and filter").click();
    expect(publisher.requests).not.toContain("/api.json");
    await tau.choose("Sort by", "Newest");
    await tau.says("Jul 2025");
    await tau.page.locator("[role=option][aria-posinset='2']", { hasText: "Second" }).waitFor();
    await tau.page.getByRole("dialog", { name: "Model" }).getByRole("combobox").fill("next one");
    await tau.page
      .getByRole("option", { name: /Next One/ })
      .first()
      .click();
    await tau.button("Model: Next One").waitFor();
  },
);
