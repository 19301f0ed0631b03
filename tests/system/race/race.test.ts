import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect } from "vitest";
import type { Race } from "../../../kits/race/protocol.ts";
import { codex, codexConfig } from "../../support/agents.ts";
import { audit, STILL } from "../../support/audit.ts";
import { journey } from "../../support/journey.ts";
import type { Sandbox } from "../../support/sandbox.ts";

const CHECK = 'echo "The sum is $(head -1 sum.txt)"; echo run > report.txt; [ "$(head -1 sum.txt)" = 4 ]';
const read = (...path: string[]) => readFileSync(join(...path), "utf8");

/** Only the model `second` gets the sum right, and it ends its turn once `mayEnd` has resolved. */
function setUp(box: Sandbox, mayEnd?: Promise<void>) {
  box.git("init", "-qb", "main");
  box.write(join(box.project, "sum.txt"), "5\n\n\n\nunsigned\n");
  box.git("add", "-A");
  box.git("commit", "-qm", "Add a sum");
  box.model.on(/./, async ({ model, tools, hasTools, messages }, reply) => {
    const sum = model === "second" ? 4 : 3;
    const command = `sed -i '1s/.*/${sum}/' sum.txt; echo ${model} > by.txt`;
    if (hasTools && !messages.some(({ role }) => role === "tool"))
      return tools.includes("bash")
        ? reply.call("bash", { command })
        : reply.call("exec_command", { cmd: command, login: false });
    if (sum === 4) await mayEnd;
    reply.say(`The sum is now **${sum}**.`);
  });
}

journey("of three entrants, the one whose check passes wins, and Keep applies it", async ({ box, visit }) => {
  setUp(box);
  Object.assign(box.env, { HTTPS_PROXY: box.model.url, NO_PROXY: "127.0.0.1" });
  codex.setUp(box);
  box.write(
    join(box.home, ".codex/config.toml"),
    codexConfig(box, 'model = "gpt-5.5"\nsandbox_mode = "workspace-write"'),
  );
  const tau = await visit(undefined, STILL);
  await tau.button(/^Model: /).click();
  await tau.page.getByRole("option", { name: /^First/ }).click({ modifiers: ["Shift"] });
  await tau.page.getByRole("option", { name: /^First.*Selected/ }).waitFor();
  await tau.press("Escape");
  await tau.button("Remove First").waitFor();
  await tau.say("Fix the sum");
  await tau.says("A race needs a second model");
  for (const model of ["Second", "GPT-5.5"]) {
    await tau.button("Add a model").click();
    await tau.pick(model);
    await tau.button(new RegExp(`^Remove ${model}`, "i")).waitFor();
  }
  await tau.page.getByRole("textbox", { name: "Check" }).fill(CHECK);
  await tau.page.getByRole("dialog", { name: "Command palette" }).waitFor({ state: "detached" });
  await audit(tau, "a draft with entrants");
  await tau.composer.press("Enter");

  const column = (number: number) => tau.page.getByRole("region", { name: new RegExp(`^${number}\\. `) });
  await column(2).getByText("Winner").waitFor();
  expect(
    await tau.page
      .getByRole("status")
      .filter({ hasText: /^Check/ })
      .allInnerTexts(),
  ).toEqual(["Check failed", "Check passed", "Check failed"]);
  await column(3).getByText("The sum is 3").waitFor();
  await column(2).locator("ins", { hasText: "second" }).waitFor();
  expect(await column(2).locator("dd").allInnerTexts()).toEqual([
    expect.stringMatching(/^\d+s$/),
    expect.stringMatching(/^\$0\.0[1-9]$/),
    expect.stringMatching(/^2 files\s+\+2\s+−1$/),
  ]);
  await audit(tau, "the race");
  expect(box.git("status", "--porcelain")).toBe("");

  // The user has gone on meanwhile.
  box.write(join(box.project, "sum.txt"), "5\n\n\n\nsigned\n");
  box.git("add", "sum.txt");
  box.write(join(box.project, "notes.txt"), "mine");
  await column(2).getByRole("button", { name: "Keep" }).dblclick({ delay: 150 });
  await column(2).getByText("Kept").waitFor();
  expect(read(box.project, "sum.txt")).toBe("4\n\n\n\nsigned\n");
  expect(box.git("status", "--porcelain")).toBe("MM sum.txt\n?? by.txt\n?? notes.txt\n");
  await column(1).getByRole("button", { name: "Keep" }).click();
  await column(1).getByText("Kept").waitFor();
  expect(await column(2).getByText("Kept").count()).toBe(0);
  expect([read(box.project, "by.txt"), read(box.project, "sum.txt")]).toEqual(["first\n", "3\n\n\n\nsigned\n"]);
  box.write(join(box.project, "by.txt"), "mine\n");
  await column(2).getByRole("button", { name: "Keep" }).click();
  await tau.says('which was kept before, has been edited in "by.txt"');
  expect(read(box.project, "sum.txt")).toMatch(/^3/);

  await column(3).getByRole("button", { name: "Thread" }).click();
  await tau.shows("The sum is now 3.");
  await tau.button("Race").click();
  await tau.says("Any entrant can be kept until");
});

journey(
  "a race survives a power cut, one entrant's failure spares the others, and leftovers expire",
  async ({ box }) => {
    const mayEnd = Promise.withResolvers<void>();
    const outside = await box.attempt("race", "--runtime", "pi", "--runtime", "pi", "Fix the sum");
    expect(outside).toMatchObject({ code: 2, stderr: expect.stringContaining("A race needs a Git repository") });
    setUp(box, mayEnd.promise);
    box.config({ kitSettings: { "tau.race/check": CHECK } });
    expect((await box.attempt("race", "--runtime", "pi", "Fix")).stderr).toContain("at least two entrants");
    expect((await box.attempt("race", "--model", "a/b", "--model", "c/d", "Fix")).stderr).toContain(
      "No entrant could start",
    );
    await box.tau("quit");
    expect(await box.json("race", "list")).toEqual([]);

    const models = ["scripted/none", "scripted/first", "scripted/second"].flatMap((model) => ["--model", model]);
    const id = await box.tau("race", ...models, "--detach", "Fix the sum");
    const entrants = async () => (await box.json<Race>("race", "show", id)).entrants;
    await expect
      .poll(async () => (await entrants()).map(({ stage }) => stage))
      .toEqual(["failed", "judged", "working"]);
    const isHeld = () => box.model.requests.some(({ model, results }) => model === "second" && results.length > 0);
    await expect.poll(isHeld).toBe(true);
    await box.killAll();
    mayEnd.resolve();

    const race = await box.json<Race & { winner: number }>("race", "show", id, "--wait");
    expect(race.winner).toBe(3);
    expect(race.entrants).toMatchObject([
      { stage: "failed", problem: expect.stringContaining("scripted/none") },
      { verdict: "failed", output: "The sum is 3\n" },
      { verdict: "passed", answer: "The sum is now **4**." },
    ]);
    expect(box.model.prompts.filter((prompt) => prompt === "Fix the sum")).toHaveLength(2);
    expect(await box.tau("race", "diff", id, "3")).toContain("\n-5\n+4");

    // What is kept is what was judged.
    const folders = new Map((await box.json<{ id: string; cwd: string }[]>("threads")).map((row) => [row.id, row.cwd]));
    const [, loser, winner] = race.entrants.map(({ thread }) => folders.get(thread)!);
    box.write(join(loser, "sum.txt"), "4\n");
    expect((await box.attempt("race", "keep", id, "2")).stderr).toContain("has changed since it was judged");
    expect(await box.tau("race", "check", id, "2")).toMatch(/^2 .*Check passed/m);
    box.write(join(box.project, ".gitignore"), "by.txt\n");
    box.write(join(box.project, "by.txt"), "ignored, and mine");
    expect((await box.attempt("race", "keep", id, "3")).stderr).toContain("by.txt would be overwritten");
    expect(read(box.project, "sum.txt")).toMatch(/^5/);
    box.git("clean", "-fqx");
    // The check's own report is no part of the work.
    expect(await box.tau("race", "check", id, "3")).toMatch(/^3 .*2 files/m);
    await box.tau("race", "keep", id, "3");
    expect(read(box.project, "by.txt")).toBe("second\n");

    box.write(join(loser, "later.txt"), "somebody's work");
    await box.tau("quit");
    const store = new DatabaseSync(join(box.state, "store.sqlite"));
    store.exec("UPDATE kit_values SET value = json_set(value, '$.shown.expiresAt', 1) WHERE kit = 'tau.race'");
    store.close();
    await expect.poll(() => box.json("race", "list")).toEqual([]);
    expect([existsSync(join(loser, "later.txt")), existsSync(winner)]).toEqual([true, false]);
    expect(box.git("for-each-ref", "--format=%(refname)").trim().split("\n")).toHaveLength(2);
    expect(await box.transcript(race.entrants[2].thread)).toContain("assistant: The sum is now **4**.");
  },
);
