import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { draftIs, exchange, option, prefer, press } from "../support/composing.ts";
import { journey } from "../support/journey.ts";

const PLAN_MODE = `export default (pi) => {
  let mode;
  pi.events.emit("tau:offer-mode", { id: "plan", label: "Plan" });
  pi.events.on("tau:mode", (id) => (mode = id));
  pi.on("before_agent_start", ({ systemPrompt }) => ({ systemPrompt: systemPrompt + "\\nMode: " + mode }));
};`;

journey(
  "the footer sets the model, thinking and mode, shows a full context and compacts it",
  async ({ box, visit }) => {
    box.extension("plan", PLAN_MODE);
    box.piSettings({ compaction: { keepRecentTokens: 1 } });
    for (const tokens of [730_000, 760_000])
      box.model.on(`Use ${tokens}`, ({ prompt }, reply) => {
        reply.promptTokens = tokens;
        reply.say(`You said: ${prompt}`);
      });
    const tau = await visit();
    await tau.button("Model: First").click();
    await tau.page.getByRole("combobox", { name: "Search models" }).fill("sec");
    await tau.page.keyboard.press("Enter");
    await tau.page.getByRole("option", { name: "High" }).click();
    await tau.button("Mode: Default").click();
    await tau.choose("Plan");
    await exchange(tau, "Use 730000");
    expect(box.model.requests[0]).toMatchObject({ model: "second", effort: "high" });
    expect(box.model.requests[0]!.messages[0]!.text).toContain("Mode: plan");

    await tau.page.reload();
    for (const name of ["Model: Second", "Thinking: high", "Mode: Plan"]) await tau.button(name).waitFor();
    await tau.page
      .getByRole("img", { name: /^730.* of 1M tokens of context/ })
      .getByText("73%")
      .waitFor();
    expect(await tau.button(/^Compact context/).count()).toBe(0);
    await exchange(tau, "Use 760000");
    await tau.button("Compact context, 76% used").waitFor();

    const footer = tau.page.locator(".composer-footer");
    await tau.page.setViewportSize({ width: 490, height: 800 });
    await tau.button("Thinking: high").waitFor({ state: "detached" });
    await tau.button("Access: Full access").getByText("Full access").waitFor();
    await tau.page.setViewportSize({ width: 340, height: 800 });
    await tau.button("Mode: Plan").waitFor({ state: "detached" });
    await footer.getByText("Mode: Plan · Full access", { exact: true }).waitFor();
    expect(await footer.evaluate((row) => row.scrollWidth - row.clientWidth)).toBe(0);
    await tau.page.setViewportSize({ width: 1280, height: 800 });

    await tau.button("Compact context, 76% used").click();
    await tau.button(/^Compact context/).waitFor({ state: "detached" });
    await tau.settled();
    await exchange(tau, "And now");
    expect(JSON.stringify(box.model.requests.at(-1)!.messages)).toContain("A scripted summary.");
  },
);

journey("the header shows a thread's cost, with the subscription's share listed separately", async ({ box, visit }) => {
  const models = [
    {
      id: "big",
      name: "Big",
      reasoning: false,
      input: ["text"],
      contextWindow: 9000,
      maxTokens: 900,
      cost: { input: 1, output: 1, cacheRead: 0, cacheWrite: 0 },
    },
  ];
  box.extension(
    "plan-provider",
    `export default (pi) => pi.registerProvider("club", {
      ...${JSON.stringify({ baseUrl: box.model.url, api: "openai-completions", models })},
      oauth: { name: "Club", isSubscription: true, login() {}, refreshToken: (held) => held, getApiKey: () => "none" },
    });`,
  );
  box.write(join(box.agentDir, "auth.json"), {
    club: { type: "oauth", access: "none", refresh: "none", expires: 9e12 },
  });
  box.config({ modelPrices: { "scripted/first": { input: 10_000, output: 50_000 } } });
  const { id } = box.session((session) =>
    session
      .user("a")
      .reply("1")
      .user("b")
      .reply("2", { model: "second" })
      .user("c")
      .reply("3", { provider: "club", model: "big" }),
  );
  const tau = await visit(id);
  await expect
    .poll(() => tau.page.locator(".thread-facts span").allInnerTexts())
    .toEqual(expect.arrayContaining(["$1.51", "$0.01 on plan"]));
});

journey("the composer collapses when the user scrolls up, and expands on a key or text", async ({ box, visit }) => {
  const tau = await visit(box.session((session) => session.turns(40)).id);
  const readBack = async () => {
    await tau.shows("Answer 40.");
    await tau.log.hover();
    await tau.page.mouse.wheel(0, -900);
    await tau.page.locator(".jump-to-latest").waitFor();
  };
  const toEnd = async () => {
    await tau.page.locator(".jump-to-latest").click();
    await tau.page.locator(".jump-to-latest").waitFor({ state: "hidden" });
  };
  for (const open of [() => press(tau, "Shift"), () => tau.page.keyboard.insertText("dictated")]) {
    await tau.composer.focus();
    await readBack();
    await tau.button("Send").waitFor({ state: "hidden" });
    await open();
    await tau.button("Send").waitFor();
    await toEnd();
  }
  await prefer(tau, "Message box when scrolling up", "Stays open");
  await readBack();
  expect(await tau.button("Send").isVisible()).toBe(true);
});

journey("a new thread asks for its project, and every draft keeps its own text", async ({ box, visit }) => {
  const [other, added] = [join(box.home, "other"), join(box.home, "added")];
  for (const folder of [other, added]) mkdirSync(folder);
  box.session((session) => session.user("Elsewhere").reply("Yes."), { cwd: other });
  const tau = await visit(box.session((session) => session.turns(1), { ageMs: 60_000 }).id);
  await tau.list.getByText("Elsewhere").waitFor();
  await tau.shows("Answer 1.");
  await tau.composer.fill("For the old thread");
  await press(tau, "ControlOrMeta+Shift+o");
  await expect
    .poll(() => tau.page.getByRole("option").allTextContents())
    .toEqual(["project~/projectThis computer", "other~/otherThis computer", "Add project…"]);
  // An Enter that waits for a path's folders is not for what is listed once the path has gone.
  await tau.page.getByRole("combobox").evaluate(async (field: HTMLInputElement) => {
    field.focus();
    document.execCommand("insertText", false, "/");
    await Promise.resolve();
    field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
    document.execCommand("delete");
  });
  await tau.page.getByRole("combobox").press("ArrowDown");
  await tau.page.keyboard.press("Enter");
  await tau.says("What should other do next?");
  await draftIs(tau, "");
  await tau.composer.fill("!pwd");

  await tau.button("Project: other").click();
  await option(tau, "Add project…").click();
  await tau.page.getByRole("combobox").fill("~/add");
  await tau.page.keyboard.press("Enter");
  await tau.says("What should added do next?");
  await tau.list.getByText("Question 1").click();
  await draftIs(tau, "For the old thread");
  await tau.page.reload();
  await draftIs(tau, "For the old thread");
  await tau.list.getByText("!pwd").click();
  await draftIs(tau, "!pwd");
  await press(tau, "Enter");
  await tau.shows(added);
});
