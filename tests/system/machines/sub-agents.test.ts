import { join } from "node:path";
import { expect, test } from "vitest";
import { audit, STILL } from "../../support/audit.ts";
import { TauPage } from "../../support/browser.ts";
import { Lan } from "../../support/namespaces.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { pairedHosts } from "./paired.ts";

const use = (tool: string, input: object) => `use ${tool} ${JSON.stringify(input)}`;
const reportsTo = (box: Sandbox) => box.model.prompts.filter((prompt) => prompt.startsWith("Your sub-agents report"));

test("a sub-agent on a remote host asks for approval, and its report and a stop each survive a disconnect", async () => {
  await using lan = new Lan();
  const { near, laptop, desk } = await pairedHosts(lan);
  laptop.write(join(laptop.home, ".tau/agents/builder.md"), "---\nmachine: desk\n---\n");
  const mayEnd = Promise.withResolvers<void>();
  desk.model.on(/The task:\nBuild$/, async ({ results }, reply) => {
    if (results.length === 0) return reply.call("agent_spawn", { name: "deep", task: "No" });
    if (results.length === 1) return reply.call("bash", { command: "echo two >> a.txt" });
    await mayEnd.promise;
    reply.say(`Built. ${results[0]}`);
  });
  desk.model.on(/\nGo on$/, (_, reply) => (reply.say("Going on. "), new Promise(() => {})));
  laptop.model.on(/^Your sub-agents report/, (_, reply) => reply.say(`Heard ${reportsTo(laptop).length}.`));

  const spawn = { name: "maker", task: "Build", definition: "builder", access: "full" };
  const parent = await laptop.tau("run", "--access", "ask", "--detach", use("agent_spawn", spawn));
  const ask = (tool: string, input: object = {}) => laptop.tau("run", "--thread", parent, use(tool, input));
  const goOn = async () => {
    const before = desk.model.requests.length;
    await ask("agent_message", { name: "maker", text: "Go on" });
    await expect.poll(() => desk.model.requests.length).toBeGreaterThan(before);
  };
  const tau = await TauPage.open(await near.browser(), await laptop.link(), STILL);
  const { page } = tau;
  const row = (status: string) => page.getByRole("button", { name: new RegExp(`^maker ${status}`) });
  await tau.list.getByRole("link", { name: /Needs you/ }).click();
  await tau.says('Send the project to desk, and have "maker" work there?');
  await tau.button("Allow once").click();
  await tau.shows(/Its access is "ask".*It works in a copy on desk/);
  await page.getByRole("region", { name: "Approval" }).getByText("by maker").waitFor();
  await tau.button("1 agent working").click();
  await row("Needs you").getByText("on desk").waitFor();
  await tau.button("Allow once").click();
  await expect.poll(() => desk.model.requests.filter(({ results }) => results.length === 2)).toHaveLength(1);
  const [child] = await desk.json<[{ id: string }]>("threads");
  expect(child).toMatchObject({ title: "maker", status: "running" });
  expect(child).not.toHaveProperty("parent");

  near.cut();
  near.dropConnections();
  mayEnd.resolve();
  await row("Unreachable").waitFor();
  await expect.poll(() => desk.status(child.id)).toBe("idle");
  near.heal();
  await tau.shows("Heard 1.");
  const branch = `tau/maker-${child.id.slice(-8)}`;
  expect(reportsTo(laptop)).toEqual([
    expect.stringMatching(`"done">\nBuilt. A sub-agent from another machine starts none[^]*in the branch ${branch},`),
  ]);
  expect(laptop.git("show", `${branch}:a.txt`)).toBe("one\ntwo\n");
  expect(laptop.git("status", "--porcelain", "--branch")).toBe("## main\n");
  await row("Done").getByText(branch).waitFor();
  await row("Done").click();
  await page
    .getByRole("log", { name: "Thread in the side panel" })
    .getByText(/^Built\./)
    .waitFor();
  await tau.button("Open on desk").waitFor();

  expect(await ask("agent_spawn", { name: "lost", task: "No", machine: "dusk" })).toContain(
    "Choose one of: auto, desk.",
  );
  await goOn();
  await tau.button("1 agent working").click();
  await row("Working").waitFor();
  // Nothing tells the laptop of this cut.
  near.cut();
  await tau.button("Stop maker").click();
  await row("Not stopped yet").getByText("It is stopped once desk is back.").waitFor();
  await tau.shows("Heard 2.");
  await tau.settled();
  await audit(tau, "an agent that is out of reach");
  expect(tau.faults).toEqual([]);
  await laptop.tau("quit");
  expect(await desk.status(child.id)).toBe("running");
  near.heal();
  await laptop.tau("threads");
  await expect.poll(() => desk.status(child.id)).toBe("idle");
  await row("Stopped").waitFor();

  await goOn();
  // Only the end of its own host ends its task.
  for (const box of [laptop, desk]) {
    await box.tau("quit");
    await box.tau("threads");
  }
  await tau.shows("Heard 3.");
  await goOn();
  expect(await ask("agent_stop", { name: "maker" })).toMatch(/maker: stopp(ed|ing)/);
  await expect.poll(() => desk.status(child.id)).toBe("idle");
  await goOn();
  await laptop.tau("machine", "remove", "desk");
  await tau.shows("Heard 4.");
  expect(reportsTo(laptop).slice(1)).toEqual([
    expect.stringMatching(/"stopped">\nThe user stopped it.*desk cannot be reached/s),
    expect.stringMatching(/"failed">\nIt was cut short/),
    expect.stringMatching(/"failed">\n.*desk was removed/),
  ]);
});
