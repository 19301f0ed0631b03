import { join } from "node:path";
import { expect } from "vitest";
import { Database } from "../../actors/host/store/database.ts";
import { journey } from "../support/journey.ts";

journey("prompts sent during a turn wait as bubbles, and can be withdrawn or sent now", async ({ box, visit }) => {
  const release = box.model.hold("Long");
  const tau = await visit();
  await tau.say("Long");
  await tau.shows("Under way.");
  for (const text of ["Later", "Mistake", "Urgent"]) await tau.say(text);
  await expect.poll(() => tau.button("Send now").count()).toBe(3);

  await tau.button("Edit the prompt").nth(1).click();
  await expect.poll(() => tau.button("Send now").count()).toBe(2);
  expect(await tau.composer.inputValue()).toBe("Mistake");
  await tau.button("Send now").last().click();
  await tau.shows("Will be sent after the current step");
  expect(await tau.log.locator("[data-pending] .bubble").allInnerTexts()).toEqual(["Urgent", "Later"]);
  release();
  await tau.shows("You said: Later");
  expect(box.model.prompts).toEqual(["Long", "Urgent", "Later"]);
});

journey(
  "a stop holds queued and steering prompts, a new prompt runs at once, and Resume releases the rest",
  async ({ box }) => {
    box.model.hold("Long");
    const id = await box.send("Long");
    await expect.poll(() => box.model.prompts).toEqual(["Long"]);
    await box.tau("run", "--detach", "--steer", "--thread", id, "Steering");
    for (const text of ["Held", "Unwanted"]) await box.send(text, id);
    await box.tau("stop", id);
    expect((await box.transcript(id)).slice(-3)).toEqual(["held: Steering", "held: Held", "held: Unwanted"]);

    const unwanted = (await box.tau("queue", "list", id)).split("\n").at(-1)!.split(" ")[0]!;
    expect(await box.tau("queue", "remove", id, unwanted)).toBe("Unwanted");
    await box.tau("run", "--thread", id, "New");
    await box.tau("resume", id);
    await expect.poll(() => box.model.prompts).toEqual(["Long", "New", "Steering", "Held"]);
  },
);

journey("a prompt queued behind a turn that ends in a compaction still runs", async ({ box }) => {
  box.piSettings({ compaction: { keepRecentTokens: 1 } });
  const { id } = box.session((session) => session.turns(3));
  const filled = Promise.withResolvers<void>();
  box.model.on("Fill it", async (_, reply) => {
    await filled.promise;
    reply.promptTokens = 999_000;
    reply.say("Full.");
  });
  for (const text of ["Fill it", "After"]) await box.send(text, id);
  filled.resolve();
  await expect
    .poll(async () => (await box.transcript(id)).slice(-3))
    .toEqual([expect.stringContaining("compacted"), "user: After", "assistant: You said: After"]);
});

journey("a prompt written while the host is away waits, survives a reload and is sent once", async ({ box, visit }) => {
  const { id } = box.session((session) => session.turns(1));
  const tau = await visit(id);
  await tau.shows("Answer 1.");
  await box.killAll();
  await tau.says("Tau is not running");
  await tau.say("While away");
  await tau.shows("Waiting for the connection");

  const address = tau.page.url();
  await tau.page.goto("about:blank");
  await box.host();
  // Two tabs find it in the outbox, and both send it.
  const second = await tau.page.context().newPage();
  await Promise.all([tau.page.goto(address), second.goto(address)]);
  await tau.shows("You said: While away");
  await second.getByText("You said: While away").first().waitFor();
  expect((await box.transcript(id)).slice(3)).toEqual(["user: While away", "assistant: You said: While away"]);
});

journey(
  "a usage limit holds the queue and shows its reset time, when the thread continues, even after a restart",
  async ({ box, visit }) => {
    const { id } = box.session((session) => session.turns(1));
    box.model.on("For hours", (_, reply) => reply.fail(429, "Usage limit reached. Try again in 3 hours."));
    expect(await box.attempt("run", "--thread", id, "For hours")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("limit stopped the turn, until"),
    });
    const tau = await visit(id);
    await tau.list.getByText(/^Limited until/).waitFor();
    await tau.button("Resume at reset").click();
    await tau.shows("will resume automatically");
    await tau.button("Resume now").click();
    await tau.shows("You said: Continue the interrupted work");

    const queued = Promise.withResolvers<void>();
    box.model.on("Overnight", (_, reply) => queued.promise.then(() => reply.fail(429, "Try again in 8h.")));
    for (const text of ["Overnight", "Behind it"]) await box.send(text, id);
    queued.resolve();
    await expect.poll(() => box.status(id)).toBe("limited");
    await box.tau("resume", id, "--at-reset");
    await box.killAll();
    // The night passes.
    const store = new Database(join(box.state, "store.sqlite"));
    store.run("UPDATE threads SET outcome = json_set(outcome, '$.resetsAt', ?)", Date.now());
    store.close();
    await box.host();
    await tau.shows("You said: Behind it");
  },
);

journey(
  "turns over the concurrency limit wait and say so, and idle runtimes are released by count and by time",
  async ({ box, visit }) => {
    box.config({ threads: { maxRunning: 1, maxIdleRuntimes: 1 } });
    box.extension(
      "lives",
      `import { appendFileSync } from "node:fs"; export default (pi) => pi.on("session_shutdown", () => appendFileSync("released", "x"));`,
    );
    const released = async () => (await box.spawn("cat", ["released"]).ended).stdout.length;
    const release = box.model.hold("First");
    const first = await box.send("First");
    const tau = await visit(await box.send("Second"));
    await tau.shows("Waiting for another thread to finish");
    release();
    await tau.shows("You said: Second");
    await expect.poll(released).toBe(1);

    box.config({ threads: { maxIdleRuntimes: 5, idleMinutes: 0.001 } });
    await box.tau("run", "--thread", first, "Back again");
    expect(box.model.requests.at(-1)!.messages.map(({ text }) => text)).toContain("Under way. All done.");
    await expect.poll(released).toBe(2);
  },
);
