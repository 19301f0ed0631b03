import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { codex } from "../../support/agents.ts";
import { audit, STILL } from "../../support/audit.ts";
import { chooseModel, draftIs } from "../../support/composing.ts";
import { bash, journey } from "../../support/journey.ts";
import { use } from "../../support/kits.ts";
import { bubbles } from "./network.ts";

journey("after a steer and a stop, Resume runs the prompts in the order on screen", async ({ box, visit }) => {
  box.model.hold("Long");
  const tau = await visit(undefined, STILL);
  await tau.say("Long");
  await tau.shows("Under way.");
  for (const text of ["A", "B", "Y", "X"]) await tau.say(text);
  await expect.poll(() => tau.button("Send now").count()).toBe(4);
  await tau.say("S", "ControlOrMeta+Enter");
  for (const left of [3, 2]) {
    await expect.poll(() => tau.page.getByText("Will be sent after the current step").count()).toBe(4 - left);
    await tau.button("Send now").nth(left).click();
  }
  await expect.poll(() => bubbles(tau)).toEqual(["S", "X", "Y", "A", "B"]);
  await tau.button("Stop").click();
  await tau.shows("5 prompts on hold");
  await tau.shows("If you send one now, it goes first and the others follow it.");
  expect(await bubbles(tau)).toEqual(["S", "X", "Y", "A", "B"]);
  await tau.list.getByText("5 on hold").waitFor();
  await audit(tau, "held prompts");
  await tau.button("Resume").click();
  await tau.shows("You said: B");
  expect(box.model.prompts).toEqual(["Long", "S", "X", "Y", "A", "B"]);
});

journey(
  "“Resume now” runs the turn and the queued prompts on the model that the composer shows",
  async ({ box, visit }) => {
    const queued = Promise.withResolvers<void>();
    box.model.on("Too much", (_, reply) => queued.promise.then(() => reply.fail(429, "Try again in 8h.")));
    const tau = await visit();
    await tau.button(/^Model: First/i).waitFor();
    for (const text of ["Too much", "Behind it"]) await tau.say(text);
    await tau.shows("Queued");
    queued.resolve();
    await tau.button("Resume now").waitFor();
    await chooseModel(tau, "second");
    await tau.shows("keeps the thread's current settings.");
    await tau.button("Resume now").click();
    await tau.shows("You said: Behind it");
    expect(box.model.requests.filter(({ hasTools }) => hasTools).map(({ model }) => model)).toEqual([
      "first",
      "second",
      "second",
    ]);
  },
);

journey(
  "a plan can be approved while a prompt is held, runs on the composer's model, and leaves that prompt in Plan mode",
  async ({ box, visit }) => {
    box.model.hold("Long");
    const tau = await visit(undefined, STILL);
    await tau.button("Mode: Default").waitFor();
    await tau.say("/plan Long");
    await tau.shows("Under way.");
    await tau.say(bash("touch held"));
    await tau.shows("Queued");
    await tau.button("Stop").click();
    await tau.shows("1 prompt on hold");
    await tau.say(use("propose_plan", { plan: "Do it" }));
    await tau.button("Approve and start").waitFor();
    await chooseModel(tau, "second");
    await tau.button("Approve and start").click();
    await tau.shows("You said: The plan is approved.");
    expect(box.model.requests.at(-1)!.model).toBe("second");
    await tau.button("Mode: Default").waitFor();
    await tau.shows(/First.* · Plan mode/i);
    await audit(tau, "a held prompt with settings of its own");
    await tau.button("Resume").click();
    await tau.shows("The tool gave: In plan mode nothing is changed");
    expect(existsSync(join(box.project, "held"))).toBe(false);
  },
);

journey(
  "a withdrawn or stashed prompt keeps Plan mode, and so does the prompt queued behind it",
  async ({ box, visit }) => {
    const release = box.model.hold("Long");
    const tau = await visit();
    await tau.button("Mode: Default").waitFor();
    await tau.say("Long");
    await tau.shows("Under way.");
    await tau.say(`/plan ${bash("touch first")}`);
    await draftIs(tau, "");
    await tau.say(bash("touch second"));
    await expect.poll(() => tau.button("Send now").count()).toBe(2);
    await tau.button("Edit the prompt").first().click();
    await draftIs(tau, bash("touch first"));
    release();
    await tau.shows("The tool gave: In plan mode nothing is changed");
    await tau.settled();

    await tau.composer.press("ControlOrMeta+s");
    await tau.button(/^New thread/).click();
    await tau.button("Mode: Default").waitFor();
    await tau.button("Undo").click();
    await tau.button("Mode: Plan").waitFor();
    await tau.composer.press("Enter");
    await tau.shows("The tool gave: In plan mode nothing is changed");
    expect(["first", "second"].filter((name) => existsSync(join(box.project, name)))).toEqual([]);
  },
);

journey("a race gives every entrant the composer's Plan mode", async ({ box, visit }) => {
  box.git("init", "-q");
  box.git("commit", "-q", "--allow-empty", "-m", "First");
  const tau = await visit();
  await tau.button("Mode: Default").waitFor();
  await tau.say("/plan");
  await tau.button(/^Model: /).click();
  for (const name of ["First", "Second"]) {
    await tau.page.getByRole("option", { name: new RegExp(`^${name}`) }).click({ modifiers: ["Shift"] });
    await tau.page.getByRole("option", { name: new RegExp(`^${name}.*Selected`) }).waitFor();
  }
  await tau.press("Escape");
  await tau.button("Remove Second").waitFor();
  await tau.say(bash("touch raced"));
  const refused = expect.stringContaining("In plan mode nothing is changed");
  await expect.poll(() => box.model.requests.flatMap(({ results }) => results)).toEqual([refused, refused]);
});

journey("a handoff keeps Plan mode, or says that the other agent has no such mode", async ({ box, visit }) => {
  Object.assign(box.env, { HTTPS_PROXY: box.model.url, NO_PROXY: "127.0.0.1" });
  codex.setUp(box);
  const thread = await box.tau("run", "--detach", "--mode", "plan", "Think it over");
  const tau = await visit(thread);
  await tau.shows("You said: Think it over");
  await tau.palette("Continue in", "Codex");
  await expect.poll(() => tau.composer.inputValue()).toMatch(/^Continue: /);
  await tau.button("Mode: Plan").waitFor();

  await box.tau("kit", "off", "tau.plan");
  await tau.page.reload();
  await tau.button(/^Model: /).click();
  await tau.page.getByRole("combobox", { name: "Search models" }).fill("Second");
  await tau.page
    .getByRole("listbox", { name: "Models" })
    .getByRole("option", { name: /^Second/ })
    .click();
  await tau.says("This agent has no Plan mode");
});
