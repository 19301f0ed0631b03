import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { decode, encode } from "../../../transports/codec.ts";
import { audit, STILL } from "../../support/audit.ts";
import { chooseModel, draftIs, exchange } from "../../support/composing.ts";
import { bash, journey } from "../../support/journey.ts";
import { bubbles, Network } from "./network.ts";

journey("prompts sent under Read-only stay read-only when the access is raised", async ({ box, visit }) => {
  const release = box.model.hold("Long");
  const tau = await visit(await box.tau("run", "--detach", "--access", "read-only", "Long"), STILL);
  await tau.shows("Under way.");
  await tau.say(bash("touch restricted"));
  await tau.shows("Queued");
  await tau.button("Access: Read-only").click();
  await tau.choose(/Full access/);
  await tau.button("Access: Full access").waitFor();
  await tau.shows("Access: Read-only");
  await tau.say(bash("touch allowed"));
  release();
  await expect.poll(() => existsSync(join(box.project, "allowed"))).toBe(true);
  expect(existsSync(join(box.project, "restricted"))).toBe(false);
});

const NOT_DONE = "There is no connection to Tau, so this was not done.";
const PENDING = "Your last action is still pending.";

journey("a command on a dead link fails, and does not run when the link recovers", async ({ box, visit }) => {
  box.write(join(box.project, "a.txt"), "one");
  for (const args of ["init -q", "add -A", "commit -qm First", "branch other"]) box.git(...args.split(" "));
  const { id } = box.session((session) => session.turns(1));
  const tau = await visit(id, STILL);
  const network = await Network.around(tau);
  await tau.shows("Answer 1.");
  const failsOnDeadLink = async (command: () => Promise<unknown>) => {
    network.fallSilent();
    await command();
    await tau.says(PENDING);
    await tau.says(NOT_DONE);
    // All that the link has swallowed now reaches the host.
    await network.restore();
    await tau.page.reload();
    await tau.shows("Answer 1.");
  };
  await failsOnDeadLink(() => tau.palette("Set access", "Read-only"));
  await failsOnDeadLink(() => tau.button("Fork from here").first().click());
  await failsOnDeadLink(() => tau.button("Edit from here").click());
  await failsOnDeadLink(() => tau.threadMenu("trash"));
  await tau.button(/^Branch: /).click();
  await tau.choose(/Switch/);
  const other = tau.page.getByRole("option", { name: /other/ });
  await other.waitFor();
  await failsOnDeadLink(() => other.click());
  await tau.button(/^Model:/).click();
  const second = tau.page.getByRole("option", { name: "second" });
  await second.hover();
  await failsOnDeadLink(() => second.locator("[data-tooltip^=Pin]").click());

  await exchange(tau, "Still here");
  await tau.shows("Answer 1.");
  expect(await box.json("threads")).toMatchObject([{ id }]);
  expect(await tau.button("Access: Read-only").count()).toBe(0);
  expect(box.git("branch", "--show-current")).not.toContain("other");
  expect(existsSync(join(box.home, ".tau/config.json"))).toBe(false);
});

journey("a steering prompt sent offline runs first, as shown, although its turn has ended", async ({ box, visit }) => {
  const release = box.model.hold("Long");
  const tau = await visit(await box.send("Long"), STILL);
  const network = await Network.around(tau);
  await tau.shows("Under way.");
  await network.cut();
  await tau.says("Tau is not running");
  for (const text of ["A", "B"]) await tau.say(text);
  await tau.say("S", "ControlOrMeta+Enter");
  await expect.poll(() => bubbles(tau)).toEqual(["S", "A", "B"]);
  release();
  await expect.poll(() => box.json("threads")).toMatchObject([{ status: "idle" }]);
  await network.restore();
  await tau.shows("You said: B");
  expect(box.model.prompts).toEqual(["Long", "S", "A", "B"]);
});

journey("a prompt for a removed remote host or a deleted thread moves to a new draft", async ({ box, visit }) => {
  const { id } = box.session((session) => session.turns(1));
  const tau = await visit(id, STILL);
  for (const prefix of ["tau.machine.gone.", ""]) {
    const text = prefix ? "For a removed machine" : "For a deleted thread";
    const item = { id: crypto.randomUUID(), thread: crypto.randomUUID(), at: 2, content: { text, mode: "plan" } };
    await tau.composer.waitFor();
    await tau.page.evaluate(
      ([key, value]) => localStorage.setItem(key!, value!),
      [`${prefix}tau.outbox.${item.id}`, JSON.stringify(item)],
    );
    await tau.page.reload();
    await tau.says(/Not sent|not confirmed/);
    await tau.button("Edit").click();
    await draftIs(tau, text);
    expect(tau.page.url()).toMatch(/\?draft=[\w-]+$/);
    await tau.button("Mode: Plan").waitFor();
  }
});

journey(
  "a prompt that release 0.1.0 left unsent does not run after a revoke and a new pairing",
  async ({ box, visit }) => {
    const { id } = box.session((session) => session.turns(1));
    const tau = await visit(id);
    await tau.shows("Answer 1.");
    const item = JSON.stringify({ id: "a", thread: id, at: 2, content: { text: "Before the revoke" } });
    await tau.page.evaluate((text) => localStorage.setItem("tau.outbox.a", text), item);
    await tau.page.goto("about:blank");
    const { devices } = await box.json<{ devices: { id: string }[] }>("pair", "list");
    await box.tau("pair", "revoke", devices[0]!.id);
    await tau.page.goto(await box.link(id));
    await tau.says("Not sent: This device was signed out");
    expect(box.model.prompts).toEqual([]);
  },
);

journey("an extension's shortcut waits in the outbox, with the composer's settings", async ({ box, visit }) => {
  const handler = `({ ui, model }) => ui.notify("Greeting on " + model.id)`;
  box.extension("greeter", `export default (pi) => pi.registerShortcut("ctrl+alt+g", { handler: ${handler} });`);
  const tau = await visit(box.session((session) => session.turns(1)).id, STILL);
  const network = await Network.around(tau);
  await tau.shows("Answer 1.");
  await chooseModel(tau, "second");
  await network.cut();
  await tau.says("Tau is not running");
  await tau.press("Control+Alt+g");
  await expect.poll(() => bubbles(tau)).toEqual(["/shortcut:ctrl+alt+g"]);
  await network.restore();
  await tau.shows("Greeting on second");
});

journey(
  "the list marks a thread with an unsent prompt, and a phone collapses its banners into one line",
  async ({ box, visit }) => {
    const [apples] = ["Apples", "Pears"].map((title) =>
      box.session((session) => session.user(title).reply(`Of ${title}.`)),
    );
    const tau = await visit(apples!.id, STILL);
    const network = await Network.around(tau);
    await tau.shows("Of Apples.");
    await network.cut();
    await tau.say("For later");
    await tau.list.getByRole("img", { name: "Has an unsent prompt" }).waitFor();
    await tau.list.getByText("Pears").click();
    await tau.says("1 unsent prompt in other threads");
    await tau.page.setViewportSize({ width: 375, height: 667 });
    const fold = tau.page.getByText("Tau is not running · 1 unsent").filter({ visible: true });
    await fold.waitFor();
    expect(await tau.page.getByRole("list", { name: "Unsent prompts" }).count()).toBe(0);
    await fold.click();
    await tau.page.getByRole("list", { name: "Unsent prompts" }).getByText("For later").waitFor();
    await audit(tau, "the folded banners, opened");
  },
);

journey("a thread that cannot be shown for the moment still takes a prompt", async ({ box, visit }) => {
  const { id } = box.session((session) => session.turns(1));
  const tau = await visit(id, STILL);
  await tau.page.routeWebSocket(/\/link$/, (socket) => {
    const server = socket.connectToServer();
    socket.onMessage((packet) => {
      for (const frame of decode(packet as Buffer) as any[])
        if (frame.is === "watch" && frame.to === `thread/${id}`)
          socket.send(Buffer.from(encode({ is: "ended", watch: frame.watch, code: "failed", message: "Not now." })));
        else server.send(Buffer.from(encode(frame)));
    });
  });
  await tau.page.reload();
  await tau.says("Not now.");
  await tau.say("All the same");
  await expect.poll(() => box.model.prompts).toEqual(["All the same"]);
});

journey(
  "a thread that is opened and prompted while the host quits is served by the next host",
  async ({ box, visit }) => {
    box.extension("slow", `export default (pi) => pi.on("session_shutdown", () => new Promise(() => {}));`);
    const other = box.session((session) => session.user("Pears").reply("Of pears."));
    const tau = await visit(await box.send("Apples"), STILL);
    await tau.shows("You said: Apples");
    const quit = box.tau("quit");
    await expect.poll(() => readFileSync(join(box.state, "host.log"), "utf8")).toContain("The host is stopping");
    await tau.list.getByText("Pears").click();
    await tau.say("Meanwhile");
    await quit;
    await box.link();
    await tau.shows("You said: Meanwhile");
    expect(await box.transcript(other.id)).toContain("user: Meanwhile");
  },
);
