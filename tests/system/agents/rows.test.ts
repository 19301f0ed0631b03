// What the page shows of an agent's work: its to-do list, its calls, its errors, its changes and its quota.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
import { agentJourney } from "../../support/agent-journey.ts";
import { codex } from "../../support/agents.ts";
import { audit, STILL } from "../../support/audit.ts";
import { bash, journey } from "../../support/journey.ts";
import { quotaHeaders } from "../../support/quota-headers.ts";

journey("an ACP agent's list, question, unknown event, stopped call and error all show", async ({ box, visit }) => {
  const args = [inRoot("tests/system/agents/stand-in.ts")];
  box.config({ runtimes: { harbour: { like: "acp", command: process.execPath, args } } });
  const other = await box.send("Another thread");
  const tau = await visit(undefined, STILL);
  const thread = (await box.tau("run", "--detach", "--runtime", "harbour", "Paint")).trim();
  await tau.list.getByRole("link", { name: /^Paint/ }).click();
  const list = tau.page.getByRole("region", { name: "To-do list" });
  await list.getByRole("button", { name: "0 of 3 done Read the tide tables" }).waitFor();
  await tau.page.getByText("Red", { exact: true }).click();
  await tau.shows("Painting it red.");
  await list.getByRole("button", { name: /^1 of 3 done/ }).click();
  await list.getByRole("listitem").filter({ hasText: "Repaint" }).getByRole("img", { name: "In progress" }).waitFor();
  await tau.button("Unrecognised event: _harbour/tide (2 times)").click();
  await tau.shows('"metres": 4');
  await tau.button("Stop").click();
  await tau.button(/paint --all Stopped/).waitFor();
  await tau.settled();

  await tau.say("Fail");
  await tau.button("Internal error: The harbour is closed.").click();
  await tau.shows('"code":"h7"');
  await audit(tau, "an ACP thread");

  await tau.page.close();
  await box.tau("quit");
  const again = await visit(other);
  await again.page
    .getByRole("link", { name: /^Paint/ })
    .getByRole("img", { name: "1 of 3 to-dos done" })
    .click();
  expect(again.page.url()).toContain(thread);
  await again.button(/^1 of 3 done/).waitFor();
  await again.button("Hide the to-do list").click();
  await again.button(/^1 of 3 done/).waitFor({ state: "detached" });
});

journey(
  "Pi's example to-do list shows, and Tau's own tools and a stopped call are readable",
  async ({ box, visit }) => {
    const example = inRoot("node_modules/@earendil-works/pi-coding-agent/examples/extensions/todo.ts");
    box.extension("todo", readFileSync(example, "utf8"));
    const thread = await box.send('use todo {"action":"add","text":"Dig the bed"}');
    const tau = await visit(thread);
    await tau.button("0 of 1 done Dig the bed").waitFor();
    await tau.press("Alt+Shift+T");
    await tau.say('use todo {"action":"toggle","id":1}');
    await tau.button("1 of 1 done").waitFor();
    await tau.settled();
    await tau.say("use agent_wait {}");
    await tau.button(/^Wait(ed)? for sub-agents/).waitFor();
    await tau.settled();
    await tau.say(bash("echo begun; sleep 654"));
    await tau.page.locator(".output").getByText("begun", { exact: true }).waitFor();
    await tau.button("Stop").click();
    await tau.button(/sleep 654 Stopped/).waitFor();
    await tau.page.reload();
    await tau.button(/sleep 654 Stopped/).waitFor();
    await tau.press("Alt+Shift+T");
  },
);

journey("a finished turn ends with its changed files, and each opens its diff", async ({ box, visit }) => {
  box.write(join(box.project, "old name.txt"), "It stays the same.\n");
  box.git("init");
  box.git("add", ".");
  box.git("commit", "-m", "Start");
  const thread = await box.send(bash("seq 300 > a.txt; mv 'old name.txt' moved.txt; mkdir z; echo walrus > z/é.txt"));
  await box.tau("run", "--thread", thread, bash("true"));
  const tau = await visit(thread, STILL);
  const files = tau.page.getByRole("group", { name: "Changed files" });
  const names = async () => (await files.getByRole("button").allTextContents()).join();
  await expect.poll(names).toBe("3 files changed,a.txt+300,moved.txt,z/é.txt+1");
  await tau.say(bash("touch later.txt"));
  await files.getByRole("button", { name: "later.txt" }).waitFor();
  await audit(tau, "changed files");
  await files.getByRole("button", { name: /é\.txt/ }).click();
  await tau.page.getByRole("region", { name: "Changes", exact: true }).getByText("walrus").waitFor();
});

agentJourney(codex)("quota shows in the composer, the picker and Usage", async ({ tau: driven, box, visit }) => {
  box.model.on("Hello", (_, reply) => {
    reply.setHeaders(quotaHeaders(0.93, Math.floor(Date.now() / 1000) + 7200));
    reply.say("Hello.");
  });
  await driven.start("Hello");
  await driven.ended();
  const tau = await visit(driven.id, STILL);
  await tau.says(/Codex: 5-hour limit 93% used\. Resets /);
  await tau.page.getByRole("img", { name: /tokens of context used/ }).waitFor();
  const used = () => tau.page.getByRole("meter", { name: "5-hour limit" }).getAttribute("aria-valuenow");
  await tau.button(/^Model: /).click();
  expect(await used()).toBe("93");
  await tau.press("Escape");
  await tau.palette("Show usage");
  await tau.says("No price is known");
  expect(await used()).toBe("93");
  expect(await tau.page.getByText("$0.00").count()).toBe(0);
  await audit(tau, "usage with limits");
});
