import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Git } from "../../../actors/kit/git/git.ts";
import { runCheck } from "../../../kits/goals/check.ts";
import { RunningGoal } from "../../../kits/goals/goal.ts";
import { stalled } from "../../../kits/goals/rounds.ts";
import { Snapshots } from "../../../kits/goals/snapshots.ts";
import { testsAmong } from "../../../kits/goals/test-files.ts";
import { limitReached, promptIdOf, quoted } from "../../../kits/triggers/host-api.ts";
import triggersPart from "../../../kits/triggers/host.ts";
import { flush, ManualClock } from "../../support/manual-clock.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { threadHost } from "../../support/thread-host.ts";

const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null" };

test("quoted text is bounded, has no control characters, and cannot close its own quoting", async () => {
  const piece = fc.constantFrom("`", "```", "\n", "\r", "\u001b[31m", "\0", "\ud83d", "a", "b".repeat(9000));
  const text = fc.array(piece).map((pieces) => pieces.join(""));
  const check = async (label: string, body: string) => {
    const [, fence = "", ...lines] = quoted(label, body).split("\n");
    expect([fence, lines.pop()]).toEqual([expect.stringMatching(/^`{3,}$/), fence]);
    expect(lines.join("\n")).not.toMatch(new RegExp(`${fence}|(?!\\n)\\p{Cc}|\\p{Cs}`, "u"));
    expect(lines.join("\n").length).toBeLessThanOrEqual(16_000);
  };
  await fc.assert(fc.asyncProperty(text, text, check), { seed: 1 });
});

test.each([
  [{ round: 2, now: 59_999, costAtStart: 3.01 }, undefined],
  [{ round: 3, now: 0, costAtStart: 5 }, "The limit of 3 rounds was reached."],
  [{ round: 1, now: 60_000, costAtStart: 5 }, "The limit of 1 minute was reached."],
  [{ round: 1, now: 0, costAtStart: 3 }, "The cost limit of $2.00 was reached."],
])("a loop at %o has reached the limit: %s", async (loop, sentence) => {
  const peer = { ask: async (_to: unknown, type: string) => (type === "usage" ? { cost: 5 } : 0) };
  const limits = { rounds: 3, minutes: 1, dollars: 2 };
  expect(await limitReached(peer as never, { thread: "t", limits, startedAt: 0, ...loop })).toBe(sentence);
});

test.each([
  [{ start: { cwd: "/" } }, undefined, [undefined, "sandbox"]],
  [{ start: { cwd: "/" } }, "full", ["full", undefined]],
  [{}, "full", [undefined, undefined]],
  [{}, "read-only", [undefined, "read-only"]],
])("a trigger with %o and the access %s is sent with this access and limit: %o", async (place, access, expected) => {
  const sent: any[] = [];
  const peer = { ask: async (_to: unknown, _type: string, prompt: unknown) => sent.push(prompt) };
  const [{ steps }] = (triggersPart({ peer } as never)[1]!.value as any)();
  await steps[0].run({ id: "e", thread: "t", cause: "It\nhappened", content: { text: "Go", access }, ...place });
  expect([sent[0].access, sent[0].maxAccess, sent[0].cause]).toEqual([...expected, "It happened"]);
});

test("a prompt with a cause keeps it in the transcript, continues after a restart, and is never accepted again", async () => {
  const host = await threadHost();
  await host.run("p", { cause: "It was due" });
  expect(host.view.items).toMatchObject([{ cause: "It was due" }]);
  await host.restart();
  expect(host.done()).toContainEqual(expect.stringMatching(/^run Continue/));

  await host.restart(() => host.clock.sleep(400 * 86_400_000));
  await host.prompt("p", { cause: "It was due" });
  expect(host.view.items[0]).toMatchObject({ cause: "It was due" });
  expect(host.view.queue.map(({ id }) => id)).not.toContain("p");
});

test("a turn that the host's end overtakes while it is being stopped stays stopped", async () => {
  const host = await threadHost();
  await host.run("p", { cause: "It was due" });
  await host.prompt("next", { cause: "A comment came" });
  await host.ask("stop");
  await host.restart();
  expect([host.view.info.outcome, host.queue()]).toEqual([{ kind: "stopped" }, ["next held"]]);

  // The stop was for that turn alone.
  await host.ask("resume");
  await host.take("next");
  await host.restart();
  expect(host.done()).toContainEqual(expect.stringMatching(/^run Continue/));
});

const OWN_TURN = promptIdOf("goal g round 2");
test.each([
  ["time", {}, {}, 3, "The limit of 3 minutes was reached."],
  ["cost", {}, { cost: 20 }, 1, "The cost limit of $20.00 was reached."],
  ["time, in a default's own round", { isDefault: true }, {}, 3, "The limit of 3 minutes was reached."],
  ["never, while the agent waits for an answer", {}, { status: "waiting" }],
  ["never, in a default's first turn", { isDefault: true, round: 1 }, { cost: 20 }],
  ["never, in the user's turn under a default", { isDefault: true }, { turnPrompt: "typed", cost: 20 }],
])("a goal stops a turn that does not end: %s", async (_, fields, thread: any, minutes = 0, sentence = "") => {
  const clock = new ManualClock();
  const stops: number[] = [];
  const start = clock.now();
  const state = { info: { phase: "working", turnPrompt: OWN_TURN, ...thread }, queue: [] };
  const peer = {
    watch: () => ({ current: { status: "ready", state }, subscribe: () => () => {}, close() {} }),
    ask: async (_to: unknown, type: string) =>
      type === "stop" ? stops.push((clock.now() - start) / 60_000) : type === "usage" ? thread : 0,
  };
  const limits = { rounds: 2, minutes: 3, dollars: 20 };
  const shown: any = { id: "g", thread: "t", stage: "working", round: 2, limits, results: [{ round: 1 }], ...fields };
  const deps = { host: { peer, clock, logged: () => expect.unreachable }, store: { changed() {} }, publish() {} };
  const { actor } = new RunningGoal(deps as never, { shown, resumes: 0, minutes: 0, costAtStart: 0 } as never);
  actor.start();
  for (let minute = 0; minute < 5; minute++) await flush().then(() => clock.advance(60_000));
  expect([stops, shown.stage, shown.reason]).toEqual(
    minutes ? [[minutes], "failed", `${sentence} Tau stopped the turn.`] : [[], "working", undefined],
  );
});

test("a restart holds the user's queued prompt, but not one with a cause", async () => {
  const host = await threadHost();
  await host.run("first");
  await host.prompt("typed");
  await host.prompt("caused", { cause: "A check failed" });
  await host.restart();
  expect(host.queue()).toEqual(["caused sent", "typed held"]);
});

test.each([
  ["2 failed in 1.20s\n(node:12) at 10:00:01", "2 failed in 31ms\n(node:34) at 10:00:59", 0, true],
  ["FAIL a\nFAIL b /tmp/x1/y", "FAIL b /tmp/x2/y\nFAIL a", 0, true],
  ["2 failed", "1 failed", 0, false],
  ["2 failed", "2 failed", 1, false],
  ["2 failed", "2 failed", undefined, false],
])("after %j and %j with %s changed files, it is %s that a goal is stuck", (first, second, changed, isStuck) => {
  const results = [
    { output: first, changed },
    { output: second, changed: 0 },
  ];
  expect(stalled(results) !== undefined).toBe(isStuck);
  expect(stalled(results.slice(1))).toBeUndefined();
});

test("tests, their settings and what the check runs count as changed tests, and source files do not", async () => {
  const root = scratchFolder();
  writeFileSync(join(root, "package.json"), '\uFEFF{"scripts":{"test":"npm run all","all":"sh \'./ci/run all.sh\'"}}');
  const tests = ["a.test.ts", "go/a_test.go", "test_a.py", "ATest.java", "tests/x.json", "conftest.py", "package.json"];
  const others = ["src/latest.ts", "src/contest.py", "src/testing.md", "Makefile", "out.txt"];
  const changes = [...tests, "ci/run all.sh", ...others].map((path) => ({ root, path, isNew: path === "out.txt" }));
  expect(await testsAmong(changes, "npm test && test -e out.txt", root)).toEqual([...tests, "ci/run all.sh"]);
});

test.each([
  ["npm test", ["package.json", ".npmrc", "vite.config.ts", "ci/prepare.sh"]],
  ["make check", ["Makefile", "ci/all.sh", "Cargo.toml"]],
  ["sh outer.sh", ["package.json", ".npmrc", "vite.config.ts", "ci/prepare.sh", "outer.sh"]],
  ["cd ci && ./all.sh", ["ci/all.sh"]],
  ["node_modules/.bin/jest", ["package.json"]],
])("the check `%s` consists of %j", async (check, expected) => {
  const root = scratchFolder();
  mkdirSync(join(root, "ci"));
  const files = {
    "package.json": '{"scripts":{"pretest":"ci/prepare.sh","test":"vitest run"}}',
    ".npmrc": "",
    "vite.config.ts": "",
    "ci/prepare.sh": "",
    Makefile: "check: main.c\n\t@ci/all.sh\n",
    "ci/all.sh": "cargo clippy",
    "Cargo.toml": "",
    "outer.sh": "cat main.c\r\nnpm test\r\n",
    "main.c": "",
  };
  for (const [path, text] of Object.entries(files)) writeFileSync(join(root, path), text);
  const changes = Object.keys(files).map((path) => ({ root, path, isNew: false }));
  expect(await testsAmong(changes, check, root)).toEqual(expected);
});

test.each([true, false])("snapshots tell added, changed and removed files apart (in Git: %s)", async (isRepository) => {
  const root = scratchFolder();
  mkdirSync(join(root, "src"));
  for (const name of ["kept", "edited", "removed"]) writeFileSync(join(root, "src", name), "old");
  if (isRepository) execFileSync("sh", ["-c", "git init -q && git add ."], { cwd: root, env });
  const snapshots = new Snapshots(new Git(async () => env), (error) => expect.unreachable(String(error)));
  const before = await snapshots.take([root]);
  for (const name of ["edited", "added"]) writeFileSync(join(root, "src", name), "newer");
  rmSync(join(root, "src/removed"));
  const changes = await snapshots.changes(before, await snapshots.take([root]));
  expect(changes?.map(({ path, isNew }) => `${path} ${isNew}`).toSorted()).toEqual([
    "src/added true",
    "src/edited false",
    "src/removed false",
  ]);
  expect(await snapshots.changes([null], before)).toBeUndefined();
});

function checkWith(command: string, network = "any") {
  const answers: Record<string, unknown> = { environment: env, policy: { network } };
  const kit = { clock: new ManualClock(), peer: { ask: async (_: unknown, type: string) => answers[type] } };
  return { ...kit, result: runCheck(kit as never, { cwd: scratchFolder(), command, signal: AbortSignal.any([]) }) };
}

test("a check's long output keeps its start and its end", async () => {
  const { passed, problem, output } = await checkWith('echo "CI is $CI"; seq 300000; exit 3').result;
  expect([passed, problem, output.length]).toEqual([false, "The check ended with code 3.", 8000]);
  expect(output).toMatch(/^CI is 1\n1\n[^]*\[…\][^]*\n300000\n$/);
});

test("a check fails at its deadline, and does not run where the network would have to be limited", async () => {
  const { clock, result } = checkWith("sleep 600");
  await flush();
  clock.advance(30 * 60_000);
  expect(await result).toMatchObject({ passed: false, problem: "The check did not end within 30 minutes." });
  await expect(checkWith("true", "loopback").result).rejects.toThrow("only in the sandbox");
});
