import { chmodSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { audit, STILL } from "../../support/audit.ts";
import { TauPage } from "../../support/browser.ts";
import { draftIs, exchange } from "../../support/composing.ts";
import { journey } from "../../support/journey.ts";
import { Lan } from "../../support/namespaces.ts";
import { pairedHosts } from "../machines/paired.ts";
import { listOf } from "../machines/two-hosts.ts";
import { anotherTab, bubbles, Network } from "./network.ts";

journey(
  "a new thread's draft stays in a second tab when the first leaves it, and that tab opens the thread once it is sent",
  async ({ box, visit }) => {
    box.session((session) => session.turns(1));
    const first = await visit();
    const second = await anotherTab(first);
    await first.list.getByText("Question 1").click();
    await first.shows("Answer 1.");
    await exchange(second, "From the second tab");

    await first.button(/^New thread/).click();
    await first.page.waitForURL(/draft=/);
    const third = await anotherTab(first);
    await exchange(first, "From the first tab");
    await third.shows("You said: From the first tab");
    expect(await box.json("threads")).toHaveLength(3);
  },
);

journey(
  "a thread in the trash accepts no prompt, and shows the prompt that was not delivered",
  async ({ box, visit }) => {
    const { id } = box.session((session) => session.turns(1));
    const tau = await visit(id, STILL);
    const network = await Network.around(tau);
    await tau.shows("Answer 1.");
    await network.cut();
    await tau.say("On its way");
    await box.tau("delete", id);
    await network.restore();
    await tau.says(/^Not sent: .* is in the trash/);
    await tau.say("Typed later");
    expect([await tau.composer.inputValue(), await tau.button("Send").isDisabled()]).toEqual(["Typed later", true]);
    await audit(tau, "a prompt for a thread in the trash");

    await tau.says("This thread is in the trash");
    expect(await tau.page.getByRole("main").innerText()).not.toContain(id);
    await tau.button("Restore").click();
    await tau.shows("Answer 1.");
    await tau.button("Send again").click();
    await tau.shows("You said: On its way");
    expect(box.model.prompts).toEqual(["On its way"]);
  },
);

journey("a refused prompt shows in every tab, and no reload runs it", async ({ box, visit }) => {
  const { id } = box.session((session) => session.turns(1));
  const first = await visit(undefined, STILL);
  await first.button(/^Model: First/i).waitFor();
  renameSync(box.project, `${box.project}-away`);
  await first.say("Refused");
  await first.says(/^Not sent: /);
  await first.say("Behind it");
  await first.says("Waiting for an earlier prompt that was not sent");
  renameSync(`${box.project}-away`, box.project);

  const second = await anotherTab(first);
  await second.page.reload();
  await second.says(/^Not sent: /);
  const elsewhere = await anotherTab(first, new URL(`/?thread=${id}`, first.page.url()).href);
  await elsewhere.says("2 unsent prompts in other threads");
  await audit(elsewhere, "unsent prompts in other threads");
  await exchange(elsewhere, "Another thread");
  expect(box.model.prompts).toEqual(["Another thread"]);

  // The prompt behind it makes the thread in its place.
  await elsewhere.button("Edit").first().click();
  await draftIs(elsewhere, "Refused");
  await first.shows("You said: Behind it");
  expect(box.model.prompts).toEqual(["Another thread", "Behind it"]);
});

journey(
  "prompts that a closed tab wrote offline show in the other tabs, can be edited or discarded, and run in order",
  async ({ box, visit }) => {
    const { id } = box.session((session) => session.turns(1));
    const tau = await visit(id, STILL);
    const network = await Network.around(tau);
    const closed = await anotherTab(tau);
    await closed.shows("Answer 1.");
    await network.cut();
    await closed.says("Tau is not running");
    for (const text of ["One", "Unwanted", "Tpyo"]) await closed.say(text);
    await expect.poll(() => bubbles(closed)).toHaveLength(3);
    await closed.page.close();
    await expect.poll(() => bubbles(tau)).toEqual(["One", "Unwanted", "Tpyo"]);
    await audit(tau, "prompts that wait for the connection");
    await tau.button("Discard the prompt").nth(1).click();
    await tau.button("Edit the prompt").last().click();
    await draftIs(tau, "Tpyo");
    await tau.say("Two");
    await expect.poll(() => bubbles(tau)).toEqual(["One", "Two"]);
    await network.restore();
    await tau.shows("You said: Two");
    expect(box.model.prompts).toEqual(["One", "Two"]);
  },
);

journey("a prompt from before a revoke runs only if the user sends it again", async ({ box, visit }) => {
  const { id } = box.session((session) => session.turns(1));
  const tau = await visit(id);
  const network = await Network.around(tau);
  await tau.shows("Answer 1.");
  await network.cut();
  await tau.say("Before the revoke");
  await tau.shows("Waiting for the connection");
  const { devices } = await box.json<{ devices: { id: string }[] }>("pair", "list");
  await box.tau("pair", "revoke", devices[0]!.id);
  await network.restore();
  await tau.says("tau link");
  await tau.page.goto(await box.link(id));
  await tau.shows("Not sent: This device was signed out");
  expect(box.model.prompts).toEqual([]);
  await tau.button("Send again").click();
  await tau.shows("You said: Before the revoke");
});

journey("the drafts and the outbox of release 0.1.0 open without loss", async ({ box, visit }) => {
  const { id } = box.session((session) => session.turns(1));
  const tau = await visit(id);
  mkdirSync(`${box.project}/new`);
  const start = { cwd: `${box.project}/new`, runtime: "pi" };
  const stored = {
    [`tau.draft.${id}`]: { text: "Half written", attachments: [], model: "scripted/second", mode: "plan" },
    "tau.draft.fresh": { text: "Not started", attachments: [], access: "ask", fresh: { at: 1, cwd: box.project } },
    "tau.outbox.b": { id: "b", thread: "made", at: 1, content: { text: "Makes it", model: "scripted/second" }, start },
    "tau.outbox.a": { id: "a", thread: "made", at: 2, content: { text: "Follows it" } },
  };
  await tau.page.addInitScript((entries) => {
    for (const [key, value] of Object.entries(entries)) localStorage.setItem(key, JSON.stringify(value));
  }, stored);
  await tau.page.reload();
  await draftIs(tau, "Half written");
  for (const name of [/^Model: Second/i, "Mode: Plan"]) await tau.button(name).waitFor();
  await expect.poll(() => box.model.prompts).toEqual(["Makes it", "Follows it"]);
  expect(box.model.requests.at(-1)!.model).toBe("second");
  await tau.list.getByText("Not started").click();
  await tau.button("Access: Ask first").waitFor();
});

test("a prompt for a remote host that is down shows on the local page, and is sent when that host is back", async () => {
  await using lan = new Lan();
  const { near, laptop, desk } = await pairedHosts(lan);
  const thread = await desk.send("At the desk");
  const [machine] = await listOf(laptop);
  const tau = await TauPage.open(await near.browser(), await laptop.link(), STILL);
  await tau.composer.waitFor();
  await tau.page.goto(new URL(`/?machine=${machine!.id}&thread=${thread}`, tau.page.url()).href);
  await tau.shows("You said: At the desk");
  await desk.tau("quit");
  await tau.says("Unreachable");
  await tau.threadMenu("trash");
  await tau.says("There is no connection to that machine, so this was not done.");
  for (const text of ["Unwanted", "For later"]) await tau.say(text);
  await tau.shows("Not delivered yet");
  await tau.button("Back to this computer").click();
  await tau.says("on desk · Not delivered yet");
  await tau.button("Discard").first().click();
  await tau.says("1 unsent prompt in other threads");
  await desk.tau("threads");
  await expect.poll(() => desk.model.prompts, { timeout: 60_000 }).toEqual(["At the desk", "For later"]);
  await tau.page.getByRole("list", { name: "Unsent prompts" }).waitFor({ state: "detached" });
});

journey(
  "a slow post-checkout hook runs in the thread, after the prompt is stored, and blocks nothing else",
  async ({ box, visit }) => {
    box.write(join(box.project, "a.txt"), "one");
    box.git("init", "-q");
    box.git("add", "-A");
    box.git("commit", "-qm", "First");
    // As Husky does, in a folder that no worktree has.
    box.git("config", "core.hooksPath", ".hooks");
    const [hook, verdict] = [join(box.project, ".hooks/post-checkout"), join(box.root, "verdict")];
    box.write(
      hook,
      `#!/bin/sh\necho "Installing $(cat a.txt) after $1"\nuntil [ -s ${verdict} ]; do sleep 0.1; done\nexit $(cat ${verdict})`,
    );
    chmodSync(hook, 0o755);
    const tau = await visit(undefined, STILL);
    await tau.button("Work in: This checkout").click();
    await tau.page.getByText("New worktree").click();
    await tau.say("Slow start");
    await tau.says(/Installing one after 0{40}/);
    await tau.says("Setting up the worktree");
    await audit(tau, "a hook that runs");
    expect(await box.json("threads")).toMatchObject([{ title: "Slow start", queued: 1 }]);

    // Neither another thread nor another worktree of the same repository waits for it.
    const other = await box.tau("run", "--detach", "--worktree", "Second worktree");
    await box.tau("stop", other);
    const urgent = await anotherTab(tau, new URL(`/?project=${box.project}`, tau.page.url()).href);
    await exchange(urgent, "Urgent");

    box.write(verdict, "1");
    await tau.says("The repository's post-checkout hook failed.");
    box.write(verdict, "0");
    await tau.page.getByRole("region", { name: "Worktree setup" }).getByRole("button", { name: "Try again" }).click();
    await tau.shows("You said: Slow start");
    expect(box.model.prompts).toEqual(["Urgent", "Slow start"]);
  },
);
