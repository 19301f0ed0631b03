import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { Goal } from "../../../kits/goals/protocol.ts";
import type { Race } from "../../../kits/race/protocol.ts";
import { audit, STILL } from "../../support/audit.ts";
import { bash, journey } from "../../support/journey.ts";
import type { Sandbox } from "../../support/sandbox.ts";

const CHECK = "sh check.sh";
const SCRIPT = `echo run >> report.txt
[ "$(cat count.txt)" -ge 2 ] || { printf '\\033[31mFAIL\\033[0m the count is %s, in 0.%ss\\n' "$(cat count.txt)" $$; exit 1; }
`;
const HANDED_BACK = /^The check ended/;
const COUNT_UP = "echo $(( $(cat count.txt) + 1 )) > count.txt";

/** The agent answers each failed check by running `fix.command`. */
function setUp(box: Sandbox) {
  box.git("init", "-qb", "main");
  box.write(join(box.project, "check.sh"), SCRIPT);
  box.write(join(box.project, "count.txt"), "0\n");
  box.git("add", "-A");
  box.git("commit", "-qm", "Add a check");
  const fix = { command: COUNT_UP };
  box.model.on(HANDED_BACK, ({ results }, reply) =>
    results.length === 0 ? reply.call("bash", fix) : reply.say("I have tried a fix."),
  );
  return fix;
}

const count = (box: Sandbox) => readFileSync(join(box.project, "count.txt"), "utf8").trim();
const latest = async (box: Sandbox) => (await box.json<{ id: string; check?: string }[]>("threads"))[0]!;

journey("`tau run --until` streams each round, and says how the goal ended", async ({ box }) => {
  const fix = setUp(box);
  const passed = await box.attempt("run", "--until", CHECK, "Count to two");
  expect([passed.code, passed.stdout.match(/I have tried a fix/g)?.length]).toEqual([0, 2]);
  expect(passed.stderr).toMatch(/Check 1 of 10[^]*Round 2 of 10[^]*Check 3 of 10\nCheck passed\n/);
  expect(box.model.prompts[2]).toMatch(/```\nFAIL the count is 1, in 0\.\d+s\n```$/);
  const { id, check } = await latest(box);
  expect(check).toBe("passed");
  expect((await box.tau("show", id)).match(/^\[(user|Tau).*/gm)).toEqual([
    "[user]",
    "[Tau: The check failed (round 2 of 10)]",
    "[Tau: The check failed (round 3 of 10)]",
  ]);

  // A rewind takes back one round, and with it the pass.
  await box.tau("rewind", id, "--yes");
  expect([count(box), (await latest(box)).check]).toEqual(["1", undefined]);

  // What the check itself writes, and how long it takes, is no progress.
  fix.command = "true";
  const stuck = await box.attempt("run", "--thread", id, "--until", CHECK, "Go on");
  expect([stuck.code, box.model.prompts.length]).toEqual([1, 5]);
  expect(stuck.stderr).toContain("Two rounds in a row changed no file");
  expect(await box.json("inbox")).toMatchObject([{ threadId: id, reason: "check" }]);
  expect(await box.tau("goal", id)).toMatch(/Round 2: 0 files changed. The check ended with code 1.\n\nFAIL/);

  fix.command = "echo true > check.sh";
  await box.tau("goal", "start", id);
  await box.tau("wait", id);
  expect(await box.tau("goal", id)).toContain("the agent changed the tests or the check itself: check.sh.");

  for (const wrong of [
    ["--rounds", "2"],
    ["--until", " "],
    ["--until", "true", "--rounds", "0"],
  ])
    expect((await box.attempt("run", ...wrong, "Hello")).code).toBe(2);
});

journey("a goal goes on through a kill in its check and one in its turn, and Stop ends it", async ({ box }) => {
  setUp(box);
  const [held, waiting] = [join(box.home, "held"), join(box.home, "waiting")];
  const slow = `while [ -e ${held} ]; do touch ${waiting}; sleep 0.05; done; ${CHECK}`;
  box.write(held, "");
  const id = (await box.tau("run", "--detach", "--until", slow, "Count to two")).trim();
  await expect.poll(() => existsSync(waiting)).toBe(true);
  await box.killAll();

  box.model.on(HANDED_BACK, () => new Promise(() => {}));
  box.model.on(/^Continue/, ({ results }, reply) =>
    results.length === 0 ? reply.call("bash", { command: "echo 2 > count.txt" }) : reply.say("Done."),
  );
  await box.tau("run", "--no-until", bash(`rm ${held}`));
  await expect.poll(() => box.model.prompts.some((prompt) => prompt.startsWith("The check ended"))).toBe(true);
  await box.killAll();
  await box.tau("wait", id);
  expect((await box.transcript(id)).filter((line) => line.includes("The check ended"))).toHaveLength(1);
  expect(await box.json<Goal>("goal", id)).toMatchObject({ stage: "passed", round: 2 });

  await box.tau("goal", "start", id, "sleep 600");
  await expect.poll(() => box.processes("sleep 600").length).toBeGreaterThan(0);
  await box.tau("stop", id);
  expect((await box.attempt("wait", id)).stderr).toContain("The goal was stopped.");
  await expect.poll(() => box.processes("sleep 600")).toEqual([]);
});

journey("a project's default check needs trust and a changed file, and a race's entrants iterate", async ({ box }) => {
  setUp(box);
  box.write(join(box.project, ".tau/config.json"), { kitSettings: { "tau.goals/check": CHECK } });
  const ran = () => existsSync(join(box.project, "report.txt"));
  await box.tau("run", bash("touch one"));
  await box.tau("quit");
  box.write(join(box.agentDir, "trust.json"), { [box.project]: true });
  await box.tau("run", "Why does it fail?");
  await box.tau("run", "--no-until", bash("touch two"));
  expect(ran()).toBe(false);
  await box.tau("run", bash("touch three"));
  expect([count(box), (await latest(box)).check]).toEqual(["2", "passed"]);

  const models = ["--model", "scripted/first", "--model", "scripted/second"];
  box.model.on(HANDED_BACK, ({ model, results }, reply) =>
    results.length === 0 && model === "second" ? reply.call("bash", { command: COUNT_UP }) : reply.say("Done."),
  );
  const { entrants } = await box.json<Race>("race", ...models, "--rounds", "5", "Count to two");
  expect(entrants.map(({ verdict, round, files }) => [verdict, round, files.map(({ path }) => path)])).toEqual([
    ["failed", 3, []],
    ["passed", 3, ["count.txt"]],
  ]);
});

journey("`/until` sets a goal, whose card shows each round and can try again or stop", async ({ box, visit }) => {
  const fix = setUp(box);
  fix.command = "true";
  const tau = await visit(undefined, STILL);
  await tau.say(`/until ${CHECK}`);
  await tau.page.getByRole("region", { name: "Goal of this prompt" }).getByText(CHECK).click();
  await tau.page.getByLabel("Maximum rounds").fill("4");
  await audit(tau, "the goal dialog");
  await tau.press("Enter");
  await tau.page.getByText("4 rounds at most").waitFor();
  await audit(tau, "a draft with a goal");
  await tau.say("Count to two");

  const card = tau.page.getByRole("region", { name: "Goal", exact: true });
  await card.getByText("Two rounds in a row changed no file").waitFor();
  await card.getByText("FAIL the count is 0").waitFor();
  await tau.page.getByRole("heading", { name: "Sent by Tau The check failed (round 2 of 4)" }).waitFor();
  await expect.poll(() => card.getByRole("button", { name: "Rewind to here" }).count()).toBe(2);
  await audit(tau, "a goal that gave up");

  fix.command = "echo true > check.sh";
  await card.getByRole("button", { name: "Try again" }).dblclick();
  await card.getByText("the agent changed the tests or the check itself: check.sh").waitFor();
  expect(box.model.prompts).toHaveLength(3);
  await audit(tau, "a goal that passed with a changed check");

  await tau.say("/until echo Compiling; sleep 600");
  await card.getByRole("button", { name: /^Checking/ }).click();
  await card.getByRole("region", { name: "The check's output" }).getByText("Compiling").waitFor();
  await tau.page.setViewportSize({ width: 390, height: 800 });
  await audit(tau, "a running check");
  await card.getByRole("button", { name: "Stop", exact: true }).click();
  await card.getByText("Check stopped").waitFor();
  await card.getByRole("button", { name: "Dismiss the goal" }).click();
  await card.waitFor({ state: "detached" });
});

journey("a race that iterates takes its check and its rounds from the settings of goals", async ({ box, visit }) => {
  setUp(box);
  box.write(join(box.agentDir, "trust.json"), { [box.project]: true });
  const tau = await visit(undefined, STILL);
  await tau.palette("Default check");
  const enter = async (name: string, text: string) => {
    await tau.page.getByRole("textbox", { name, exact: true }).fill(text);
    await tau.press("Enter");
  };
  await enter("Default check", CHECK);
  await enter("Rounds", "0");
  await tau.says("rounds must be a whole number from 1 to 100");
  await enter("Rounds", "2");
  await audit(tau, "the settings of goals");
  await tau.press("Escape", "Escape");

  await tau.button(/^Model: /).click();
  for (const name of [/^First/, /^Second/])
    await tau.page.getByRole("option", { name }).click({ modifiers: ["Shift"] });
  await tau.press("Escape");
  await tau.button("Let them iterate…").click();
  expect(await tau.page.getByRole("dialog").getByLabel("Check", { exact: true }).inputValue()).toBe(CHECK);
  await tau.button("Add to the prompt").click();
  await tau.page.getByRole("dialog").waitFor({ state: "detached" });
  await audit(tau, "a race that iterates");
  await tau.say("Count to two");
  await expect.poll(() => tau.page.getByRole("status").filter({ hasText: "Check failed" }).count()).toBe(2);
  expect(box.model.prompts.filter((prompt) => HANDED_BACK.test(prompt))).toHaveLength(2);
  await audit(tau, "a race after its rounds");
});
