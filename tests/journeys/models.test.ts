import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../support/audit.ts";
import type { TauPage } from "../support/browser.ts";
import { journey } from "../support/journey.ts";
import { EVERY_PROVIDER } from "../support/providers.ts";

const picker = ({ page }: TauPage) => page.getByRole("dialog", { name: "Model" });
const listed = (tau: TauPage) => picker(tau).getByRole("listbox", { name: "Models" }).getByRole("option");
const underCursor = (tau: TauPage) => listed(tau).and(tau.page.locator("[aria-selected=true]"));

async function openPicker(tau: TauPage) {
  await tau.press("ControlOrMeta+Shift+M");
  await tau.focusIn(picker(tau).getByRole("combobox"));
  await listed(tau).first().waitFor();
}

journey(
  "by keyboard: the picker searches, pins, hides, sorts, filters and chooses Pi's models, and sets the thinking level",
  async ({ box, visit }) => {
    box.write(join(box.agentDir, "auth.json"), EVERY_PROVIDER);
    box.config({ modelPrices: { "scripted/second": { input: 0.5, output: 2 } } });
    const config = () => expect.poll(() => JSON.parse(readFileSync(join(box.home, ".tau/config.json"), "utf8")));
    const tau = await visit(undefined, STILL);
    const { keyboard } = tau.page;
    await tau.button("Model: First").waitFor();
    await tau.focusIn(tau.composer);
    await openPicker(tau);
    expect(await listed(tau).allTextContents()).toEqual([
      expect.stringContaining("First"),
      expect.stringMatching(/^Show all 1,[5-9]\d\d$/),
    ]);
    await tau.press("ArrowDown", "Enter");
    await expect.poll(() => listed(tau).count()).toBeGreaterThan(5);
    expect(await listed(tau).count()).toBeLessThan(60);
    await audit(tau, "every model");

    await keyboard.type("second scripted");
    await tau.says("scripted · 1M context · $0.50 in, $2 out per million tokens (your price)");
    await tau.press("Alt+Enter");
    await config().toMatchObject({ favouriteModels: ["scripted/second"] });
    await tau.press("Enter");
    await picker(tau)
      .getByRole("option", { name: /^Medium default/, selected: true })
      .waitFor();
    await tau.press("ArrowDown", "Enter");
    await tau.focusIn(tau.composer);
    await keyboard.type("Hello");
    await tau.press("Enter");
    await expect.poll(() => box.model.requests.at(-1)).toMatchObject({ model: "second", effort: "high" });
    await tau.settled();

    // The level opens the picker at its column, and Escape gives the focus back to it.
    await tau.tabTo(tau.button("Thinking: high"));
    await tau.press("Enter");
    await picker(tau).getByRole("option", { name: /^High/, selected: true }).waitFor();
    await tau.press("ArrowLeft", "ArrowLeft", "ArrowUp");
    await picker(tau).getByRole("option", { name: "Pinned", exact: true, selected: true }).waitFor();
    expect(await listed(tau).count()).toBe(1);
    await tau.press("Escape");
    await tau.focusIn(tau.button("Thinking: high"));

    await openPicker(tau);
    await keyboard.type("first scripted");
    await underCursor(tau).filter({ hasText: "First" }).waitFor();
    await tau.press("Alt+Shift+Enter");
    await tau.says("No model matches.");
    await config().toMatchObject({ modelPreferences: { pi: { hidden: ["scripted/first"] } } });
    const fromMenu = async (...entries: string[]) => {
      await tau.tabTo(tau.button("Sort and filter"));
      for (const entry of entries) {
        await tau.press("Enter");
        const item = tau.page.locator("[role^=menuitem]", { hasText: new RegExp(`^${entry}`) });
        await tau.focusIn(tau.page.getByRole("menu").filter({ has: item }));
        await tau.tabTo(item, "ArrowDown");
      }
      await tau.press("Enter");
      await tau.focusIn(picker(tau).getByRole("combobox"));
    };
    await fromMenu("Show hidden models");
    await underCursor(tau)
      .filter({ hasText: /First.*Hidden/ })
      .waitFor();
    // Typing anywhere goes to the search.
    await tau.press("Tab", "x", "ControlOrMeta+a");
    await keyboard.type("scripted");
    await fromMenu("Sort by", "Price");
    await expect
      .poll(() => listed(tau).allTextContents())
      .toEqual([expect.stringContaining("Second"), expect.stringContaining("First")]);
    await fromMenu("Supports images");
    await expect.poll(() => listed(tau).count()).toBe(1);
    await tau.press("ArrowDown", "Enter", "Enter");
    await tau.button("Model: First").waitFor();
    await openPicker(tau);
    await tau.press("ControlOrMeta+1");
    await tau.button("Model: Second").waitFor();

    // The catalog is on disk: it shows although Pi can no longer give it.
    await box.tau("quit");
    box.extension("broken", "process.exit(1);");
    await box.tau("link");
    await tau.page.reload();
    await tau.button("Model: Second").waitFor();
    await openPicker(tau);
    await picker(tau).getByRole("button", { name: "Second" }).waitFor();
    await keyboard.type("claude sonnet");
    await underCursor(tau).filter({ hasText: "Claude Sonnet 5.6" }).waitFor();
    await audit(tau, "a search across providers");
  },
);

journey("by keyboard: Settings pins, orders and prices models, and sets Pi's default", async ({ box, visit }) => {
  const tau = await visit();
  await tau.button("Model: First").waitFor();
  await tau.palette("Default model");
  await tau.focusIn(tau.button("Default model: First"));
  await tau.press("Enter");
  await listed(tau).filter({ hasText: "Second" }).waitFor();
  await tau.press("ArrowDown", "Enter", "ArrowUp", "Enter");
  await tau.focusIn(tau.button("Default model: Second"));
  await expect
    .poll(() => JSON.parse(readFileSync(join(box.agentDir, "settings.json"), "utf8")))
    .toMatchObject({ defaultModel: "second", defaultThinkingLevel: "low" });

  const second = tau.page.getByRole("group", { name: "Second", exact: true });
  for (const name of ["Move up", "Pin"]) {
    await tau.tabTo(second.getByRole("button", { name }));
    await tau.press("Enter");
    await tau.focusIn(second);
  }
  await tau.tabTo(second.getByRole("button", { name: "Set the price" }), "Shift+Tab");
  await tau.press("Enter");
  await tau.focusIn(tau.page.getByLabel("Input"));
  await tau.press("ControlOrMeta+a", "3", "Enter");
  await tau.says("$3 in, $50 out per million tokens (your price)");
  await tau.focusIn(second);
  expect(JSON.parse(readFileSync(join(box.home, ".tau/config.json"), "utf8"))).toEqual({
    favouriteModels: ["scripted/second"],
    modelPreferences: { pi: { hidden: [], order: ["scripted/second"] } },
    modelPrices: { "scripted/second": { input: 3, output: 50 } },
  });
  await tau.press("Escape");
  for (const name of ["Model: Second", "Thinking: low"]) await tau.button(name).waitFor();
});

journey(
  "by keyboard: a provider is added with a key or its own sign-in, and the page never receives a key",
  async ({ box, visit }) => {
    const KEY = "!sk-made-$up-0123456789";
    const models = (id: string) => [
      {
        id,
        name: id,
        reasoning: false,
        input: ["text"],
        contextWindow: 9000,
        maxTokens: 900,
        cost: { input: 1, output: 1, cacheRead: 0, cacheWrite: 0 },
      },
    ];
    const endpoint = { baseUrl: box.model.url, api: "openai-completions" };
    box.write(join(box.agentDir, "models.json"), { providers: { keyed: { ...endpoint, models: models("by-key") } } });
    rmSync(join(box.agentDir, "settings.json"));
    box.extension(
      "club",
      `export default (pi) => pi.registerProvider("club", { ...${JSON.stringify({ ...endpoint, models: models("by-plan") })}, oauth: {
      name: "Club", isSubscription: true, refreshToken: async (credentials) => credentials, getApiKey: ({ access }) => access,
      async login({ onAuth, onPrompt }) {
        onAuth({ url: "https://club.example.invalid/authorize", instructions: "Sign in there." });
        const code = await onPrompt({ message: "Paste the code" });
        if (!code.startsWith("good")) throw new Error("The code " + code + " is wrong.");
        return { access: code, refresh: code, expires: Date.now() + 1e9 };
      } } });`,
    );
    const tau = await visit(undefined, STILL);
    const received: Buffer[] = [];
    tau.page.on("websocket", (socket) =>
      socket.on("framereceived", ({ payload }) => received.push(Buffer.from(payload))),
    );
    await tau.page.reload();
    const provider = (name: string) => tau.page.getByRole("group", { name, exact: true });
    const start = async (name: string, button: string) => {
      await tau.tabTo(tau.page.getByRole("textbox", { name: "Search providers" }));
      await tau.press("ControlOrMeta+a");
      await tau.page.keyboard.type(name);
      await tau.tabTo(provider(name).getByRole("button", { name: button }));
      await tau.press("Enter");
    };
    const answer = async (text: string) => {
      await tau.focusIn(tau.page.getByRole("dialog").locator("input"));
      await tau.page.keyboard.type(text);
      await tau.press("Enter");
    };

    await tau.tabTo(tau.button("Add a provider…"), "Shift+Tab");
    await tau.press("Enter");
    await tau.focusIn(tau.page.getByRole("textbox", { name: "Search providers" }));
    await start("keyed", "API key…");
    await tau.page.locator("input[type=password]").waitFor();
    await audit(tau, "asking for a key");
    await answer(` ${KEY} `);
    await provider("keyed").getByText("API key · 1 model").waitFor();
    await tau.focusIn(tau.page.locator(".settings"));
    await tau.press("ControlOrMeta+,");
    await tau.button("Model: by-key").waitFor();
    await tau.say("Hello");
    await expect.poll(() => box.model.authorizations).toEqual([`Bearer ${KEY}`]);
    await tau.settled();

    box.model.on("Refuse me", (_, reply) => reply.fail(401, `Incorrect API key: ${KEY}`));
    await tau.say("Refuse me");
    await tau.shows(/Incorrect API key: •••/);

    await tau.say("/login");
    await start("Club", "Sign in…");
    await tau.page.getByRole("link", { name: "Open club.example.invalid" }).waitFor();
    await audit(tau, "signing in");
    await answer("bad-0123456789");
    await tau.says("The code ••• is wrong.");
    await tau.focusIn(tau.button("Try again"));
    await tau.press("Enter");
    await answer("good-0123456789");
    await provider("Club").getByText("Signed in · 1 model").waitFor();

    // The thread that is already running can use it.
    await tau.press("ControlOrMeta+,");
    await openPicker(tau);
    await listed(tau).filter({ hasText: "by-plan" }).getByText("Included").waitFor();
    await tau.press("ArrowDown", "Enter");
    await tau.say("Again");
    await expect.poll(() => box.model.authorizations.at(-1)).toBe("Bearer good-0123456789");
    await tau.settled();

    await tau.say("/login");
    await tau.tabTo(provider("keyed").getByRole("button", { name: "Remove…" }));
    await tau.press("Enter");
    await tau.tabTo(tau.button("Remove"));
    await tau.press("Enter");
    await expect
      .poll(() => Object.keys(JSON.parse(readFileSync(join(box.agentDir, "auth.json"), "utf8"))))
      .toEqual(["club"]);

    const stored = readdirSync(box.state, { withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ name }) => readFileSync(join(box.state, name)));
    expect(Buffer.concat(received).includes("Paste the code")).toBe(true);
    expect([...received, ...stored].filter((bytes) => bytes.includes("-0123456789")).map(String)).toEqual([]);
  },
);
