import { globSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Race } from "../../../kits/race/protocol.ts";
import { Lan } from "../../support/namespaces.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { pairedHosts } from "./paired.ts";

const bash = (command: string) => `use bash ${JSON.stringify({ command })}`;

/** Two running turns outweigh any difference in the processor's use. */
async function keepBusy(box: Sandbox) {
  box.model.hold("Stay busy");
  for (const id of [await box.send("Stay busy"), await box.send("Stay busy")])
    await expect.poll(() => box.status(id)).toBe("running");
}

test("a race on a remote host survives a disconnect, and a thread moves there and its work comes back", async () => {
  await using lan = new Lan();
  const { near, laptop, desk } = await pairedHosts(lan);
  expect(await laptop.tau("machine", "load")).toMatch(/^desk +\d+% of \d+ cores, [\d.]+ GB free, 0 turns.* pi$/);

  // With a file where its sessions go, that host refuses every start.
  const sessions = join(desk.agentDir, "sessions");
  rmSync(sessions, { recursive: true, force: true });
  desk.write(sessions, "");
  const pair = ["--model", "scripted/first", "--model", "scripted/second"];
  expect((await laptop.attempt("race", ...pair, "--machine", "desk", "Refused")).stderr).toContain("ENOTDIR");
  await expect.poll(() => globSync(".tau/worktrees/*/*/a.txt", { cwd: desk.home })).toEqual([]);
  rmSync(sessions);

  const mayEnd = Promise.withResolvers<void>();
  desk.model.on("Improve it", async ({ model, results }, reply) => {
    if (results.length === 0) return reply.call("bash", { command: `echo ${model} >> a.txt` });
    await mayEnd.promise;
    reply.say("Improved.");
  });
  const entrants = ["first", "second", "none"].flatMap((model) => ["--model", `scripted/${model}`]);
  const check = ["--check", "touch report; grep second a.txt"];
  const id = await laptop.tau("race", ...entrants, ...check, "--machine", "desk", "--detach", "Improve it");
  await expect.poll(() => desk.model.requests.filter(({ results }) => results.length > 0)).toHaveLength(2);
  near.cut();
  mayEnd.resolve();
  near.dropConnections();
  near.heal();
  const race = await laptop.json<Race>("race", "show", id, "--wait");
  expect(race.entrants).toMatchObject([
    { verdict: "failed", machine: { name: "desk" }, changes: { files: 1 } },
    { verdict: "passed", output: "second\n", answer: "Improved." },
    { stage: "failed", problem: "desk is not ready. It has no model scripted/none." },
  ]);
  expect([desk.model.prompts, laptop.model.prompts]).toEqual([["Improve it", "Improve it"], []]);
  await laptop.tau("race", "keep", id, "2");
  expect(readFileSync(join(laptop.project, "a.txt"), "utf8")).toBe("one\nsecond\n");
  expect(laptop.git("status", "--porcelain")).toBe(" M a.txt\n");

  const thread = await laptop.send("Remember the word pelican");
  await expect.poll(() => laptop.transcript(thread)).toHaveLength(2);
  await expect.poll(() => laptop.status(thread)).toBe("idle");
  const copy = await laptop.tau("machine", "send", thread, "desk");
  expect(await laptop.tau("run", "--machine", "desk", "--thread", copy, bash("cat a.txt | tee b.txt"))).toContain(
    "second",
  );
  expect(desk.model.requests.at(-1)!.messages.map(({ text }) => text)).toContain("Remember the word pelican");
  const branch = await laptop.tau("machine", "fetch", copy.slice(0, 8));
  expect(laptop.git("show", `${branch}:b.txt`)).toBe("one\nsecond\n");
  expect(laptop.git("status", "--porcelain", "--branch")).toBe("## main\n M a.txt\n");
  await expect.poll(() => readdirSync(join(desk.state, "blobs"))).toEqual([]);

  await laptop.tau("run", "--thread", thread, "--access", "read-only", "Only read");
  const careful = await laptop.tau("machine", "send", thread, "desk");
  expect(await laptop.tau("run", "--machine", "desk", "--thread", careful, bash("touch c.txt"))).toContain("read-only");

  await keepBusy(laptop);
  const scout = JSON.stringify({ name: "scout", task: "Look", machine: "auto" });
  expect(await laptop.tau("run", `use agent_spawn ${scout}`)).toContain("It works in a copy on desk");
  await expect.poll(() => laptop.model.prompts).toContainEqual(expect.stringContaining("on desk, and changed no file"));
  const spread = await laptop.attempt("race", ...entrants.slice(0, 4), "--machine", "auto", "--json", "Hello");
  expect((JSON.parse(spread.stdout) as Race).entrants.map(({ machine }) => machine?.name)).toContain("desk");
});
