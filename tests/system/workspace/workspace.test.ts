import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../../support/audit.ts";
import type { TauPage } from "../../support/browser.ts";
import { bash, journey } from "../../support/journey.ts";
import { hostPart, resultOf, use, writeKit } from "../../support/kits.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { filesHolding } from "../../support/scratch.ts";

const read = (...path: string[]) => (existsSync(join(...path)) ? readFileSync(join(...path), "utf8") : undefined);
const rows = (box: Sandbox) => box.json<{ id: string; cwd: string }[]>("threads");
const trust = (box: Sandbox, decisions: object) => box.write(join(box.agentDir, "trust.json"), decisions);

function commit(box: Sandbox, files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) box.write(join(box.project, name), text);
  box.git("add", "-A");
  box.git("commit", "-qm", "Change");
}

function repository(box: Sandbox, settings: Record<string, unknown> = {}) {
  box.write(join(box.home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n");
  box.git("init", "-qb", "main");
  commit(box, { "a.txt": "one\n", ".gitignore": ".env\n*.log\n.tau/config.json\n" });
  box.write(join(box.project, ".env"), "KEY=1");
  const named = Object.entries(settings).map(([name, value]) => [`tau.workspace/${name}`, value]);
  box.write(join(box.project, ".tau/config.json"), { kitSettings: Object.fromEntries(named) });
}

/** A program that the host finds first on its PATH. */
function program(box: Sandbox, name: string, script: string) {
  box.write(join(box.home, "bin", name), `#!/bin/sh\n${script}\n`);
  chmodSync(join(box.home, "bin", name), 0o755);
  box.write(join(box.home, ".profile"), `PATH="$HOME/bin:${dirname(process.execPath)}:$PATH"\n`);
}

async function branchMenu(tau: TauPage, entry: string) {
  await tau.button(/^Branch: /).click();
  await tau.choose(entry);
}

// Ends as the test says, by the file ~/verdict.
const SETUP =
  'echo installing; until [ -s ~/verdict ]; do sleep 0.05; done; echo "$TAU_PROJECT" > setup.log; exit $(cat ~/verdict)';

journey("a prompt waits for its worktree's set-up, and the work is merged back", async ({ box, visit }) => {
  repository(box, { setup: SETUP, copy: [".env"] });
  box.git("branch", "release");
  trust(box, { [box.project]: false });
  commit(box, { "later.txt": "" });
  await box.tau("run", "Earlier, in the checkout");
  const tau = await visit(undefined, STILL);
  await tau.button("Work in: This checkout").click();
  await tau.choose("New worktree");
  await tau.button("Start from main").click();
  await tau.page.getByRole("option", { name: "release" }).waitFor();
  await audit(tau, "the base picker");
  await tau.page.getByRole("option", { name: "release" }).click();
  await tau.button("Start from release").waitFor();
  await tau.says("The setup of project was skipped");
  await tau.button("Review…").click();
  await expect.poll(() => tau.page.getByRole("textbox", { name: "Set-up script" }).inputValue()).toBe(SETUP);
  await tau.button("Project trust: Not trusted").click();
  await tau.choose(/^Trusted/);
  await tau.button("Project trust: Trusted").waitFor();
  await tau.page.getByLabel("Script name").fill("Test");
  await tau.page.getByLabel("Script command").fill("npm test");
  await tau.press("Enter");
  await expect.poll(() => read(box.project, ".tau/config.json")).toContain("npm test");
  await audit(tau, "the Workspace page");
  await tau.page.getByRole("heading", { name: "Scripts" }).click();
  await tau.press("Escape");

  await tau.say("Fix the greeting");
  const card = tau.page.getByRole("region", { name: "Worktree setup" });
  await card.getByText("installing").waitFor();
  await tau.page.reload();
  await card.getByText("installing").waitFor();
  await tau.button("Branch: tau/fix-greeting").waitFor();
  box.write(join(box.home, "verdict"), "3");
  await card.getByText("ended with code 3").waitFor();
  await tau.button("Try again").waitFor();
  await audit(tau, "a set-up that has failed");
  expect(box.model.requests.filter(({ prompt }) => prompt === "Fix the greeting")).toEqual([]);
  rmSync(join(box.home, "verdict"));
  await tau.button("Try again").click();
  await card.getByText("Setting up the worktree").waitFor();
  await expect.poll(() => box.processes("echo installing").length).toBeGreaterThan(0);
  await tau.button("Skip setup").click();
  await tau.shows("You said: Fix the greeting");
  await tau.settled();
  await card.waitFor({ state: "detached" });
  expect(box.processes("echo installing")).toEqual([]);
  const { cwd } = (await rows(box))[0]!;
  expect([read(cwd, ".env"), read(cwd, "setup.log"), read(cwd, "later.txt")]).toEqual([
    "KEY=1",
    `${box.project}\n`,
    undefined,
  ]);
  // One project needs no head in the rail.
  expect(await tau.list.getByRole("button", { name: /^Threads of fix/ }).count()).toBe(0);
  await tau.button("Run Test").waitFor();

  await tau.say(bash("echo mine > a.txt"));
  await tau.button("1 file changed").waitFor();
  await tau.settled();
  await branchMenu(tau, "Remove this worktree…");
  await tau.says("1 file has uncommitted changes");
  await tau.button("Cancel").click();
  box.git("-C", cwd, "commit", "-qam", "Mine");
  await tau.button("1 file changed").waitFor({ state: "detached" });
  box.git("switch", "-q", "release");
  commit(box, { "a.txt": "theirs\n" });
  await branchMenu(tau, "Merge back…");
  await tau.page.getByRole("list", { name: "Conflicts" }).getByText("a.txt").waitFor();
  await audit(tau, "a merge's conflicts");
  await tau.button("Ask the agent to resolve").click();
  await tau.shows(/You said: Merge release into this branch/);
  await tau.settled();
  commit(box, { "a.txt": "one\n" });
  await branchMenu(tau, "Merge back…");
  await tau.button("Merge").click();
  await tau.says("tau/fix-greeting was merged into release.");
  expect(read(box.project, "a.txt")).toBe("mine\n");

  await branchMenu(tau, "Worktrees…");
  await tau.button("Actions for tau/fix-greeting").click();
  await tau.choose("Remove…");
  await tau.page.getByRole("list", { name: "Ignored files" }).getByText(".env").waitFor();
  await audit(tau, "a removal");
  await tau.button("Remove").click();
  await tau.button("Branch: release").waitFor();
  expect(existsSync(cwd)).toBe(false);
  await tau.say(bash("pwd > where.log"));
  await expect.poll(() => read(box.project, "where.log")).toBe(`${box.project}\n`);
});

journey(
  "`tau run --worktree` has the project's trust and kits, and keeps its prompt through a crash",
  async ({ box }) => {
    const outside = await box.attempt("run", "--worktree", "Hello");
    expect([outside.stdout, outside.stderr]).toEqual(["", expect.stringContaining("is not in a Git repository")]);
    repository(box, { setup: SETUP, copy: [".env"] });
    writeKit(
      box,
      "own",
      { "host.ts": hostPart(`tool("own", () => "the project's kit")`) },
      { permissions: ["tools"] },
      join(box.project, ".tau/kits"),
    );
    commit(box, { ".pi/APPEND_SYSTEM.md": "Mind the gap." });
    // Worktrees lie in the home folder, whose trust must not reach them.
    trust(box, { [box.home]: true, [box.project]: false });
    const untrusted = await box.attempt("run", "--worktree", "Hello");
    expect(untrusted).toMatchObject({
      code: 0,
      stdout: "You said: Hello\n",
      stderr: expect.stringContaining("is not trusted"),
    });
    const { cwd: first } = (await rows(box))[0]!;
    expect([read(first, "a.txt"), read(first, ".env")]).toEqual(["one\n", undefined]);
    expect(JSON.stringify(box.model.requests)).not.toContain("Mind the gap.");

    trust(box, { [box.project]: true });
    const thread = await box.tau("run", "--worktree", "--detach", "Hello");
    await expect.poll(() => box.processes("echo installing").length).toBeGreaterThan(0);
    await box.tau("stop", thread);
    await expect.poll(() => box.processes("echo installing")).toEqual([]);
    await box.tau("resume", thread);
    await expect.poll(() => box.processes("echo installing").length).toBeGreaterThan(0);
    process.kill((await box.json<{ pid: number }>("status")).pid, "SIGKILL");
    await expect.poll(() => box.processes("echo installing")).toEqual([]);
    box.write(join(box.home, "verdict"), "0");
    expect(await box.transcript(thread)).toEqual(["held: Hello"]);
    await box.tau("resume", thread);
    await expect.poll(() => box.transcript(thread)).toEqual(["user: Hello", "assistant: You said: Hello"]);
    expect([read(`${first}-2`, ".env"), read(`${first}-2`, "setup.log")]).toEqual(["KEY=1", `${box.project}\n`]);
    expect(JSON.stringify(box.model.requests)).toContain("Mind the gap.");

    await box.tau("kit", "grant", "--yes", "test.own");
    expect(await resultOf(box, use("own"), "--thread", thread)).toBe("the project's kit");
    const listed = await box.start(["kit", "list"], { cwd: first }).ended;
    expect(listed.stdout + listed.stderr).not.toContain("already");

    box.write(join(box.home, "verdict"), "3");
    expect(await box.attempt("run", "--worktree", "Fail")).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining("ended with code 3. Its last line was: installing"),
    });
    const before = readdirSync(dirname(first));
    for (const wrong of [
      ["--model", "no/such"],
      ["--base", "nowhere"],
    ])
      expect((await box.attempt("run", "--worktree", ...wrong, "Wrong")).code).toBe(2);
    expect(readdirSync(dirname(first))).toEqual(before);
  },
);

journey("a clone gets its icon, branch menu and editor, and no Git command runs while idle", async ({ box, visit }) => {
  repository(box);
  commit(box, {
    "public/favicon.svg": '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"><circle r="1" fill="teal"/></svg>',
  });
  box.git("clone", "-q", "--bare", ".", join(box.root, "shop.git"));
  program(box, "git", 'echo "$*" >> ~/git.log; exec /usr/bin/git "$@"');
  program(box, "code", 'echo "$1 ${TAU_PROCESS_TAG-untagged}" > ~/editor.log');
  const tau = await visit(undefined, STILL);
  await tau.page.clock.install();
  await tau.button("Branch: main").waitFor();
  await tau.palette("Clone a repository");
  await tau.page.getByLabel("Repository URL").fill(join(box.root, "absent"));
  await tau.button("Clone").click();
  await tau.says("does not exist");
  await audit(tau, "a clone that has failed");
  await tau.page.getByLabel("Repository URL").fill(join(box.root, "shop.git"));
  await tau.button("Clone").click();
  await tau.button("Project: shop").locator("img").waitFor();
  await tau.say(bash("touch new.txt"));
  await tau.button("1 file changed").waitFor();
  await tau.settled();
  await branchMenu(tau, "Switch branch…");
  await tau.page.getByRole("dialog").getByRole("combobox").fill("topic");
  await tau.page.getByRole("option", { name: "Create the branch topic" }).click();
  await tau.button("Branch: topic").waitFor();
  await tau.palette("Open in", "VS Code");
  await expect.poll(() => read(box.home, "editor.log")).toBe(`${join(box.home, "shop")} untagged\n`);

  /** Git's calls during an hour on the page's clock and two seconds on the host's. */
  const callsWhileIdle = async () => {
    rmSync(join(box.home, "git.log"), { force: true });
    await tau.page.clock.fastForward(3_600_000);
    await tau.page.waitForTimeout(2000);
    return read(box.home, "git.log");
  };
  // What the last action has set off may fall into the first of these.
  await expect.poll(callsWhileIdle).toBeUndefined();
  await tau.page.evaluate(() => dispatchEvent(new Event("focus")));
  await expect.poll(() => read(box.home, "git.log")).toContain("status");
});

journey("a thread whose start is refused leaves no worktree or branch", async ({ box }) => {
  repository(box);
  // No session can be made where a file is in the way.
  rmSync(join(box.agentDir, "sessions"), { recursive: true, force: true });
  box.write(join(box.agentDir, "sessions"), "");
  expect((await box.attempt("run", "--worktree", "--", "Fix it")).stderr).toContain("ENOTDIR");
  expect([box.git("branch").trim(), box.git("worktree", "list").trim().split("\n").length]).toEqual(["* main", 1]);
});

journey(
  "a slow checkout runs in the thread, and its prompt is kept through a failure and a crash",
  async ({ box, visit }) => {
    repository(box);
    commit(box, { ".gitattributes": "z.bin filter=slow\n", "z.bin": "large" });
    const verdict = join(box.home, "verdict");
    const smudge = `echo Downloading %f >&2; until [ -s ${verdict} ]; do sleep 0.1; done; grep -q 0 ${verdict} && cat`;
    for (const [key, value] of Object.entries({ smudge, clean: "cat", required: "true" }))
      box.git("config", `filter.slow.${key}`, value);
    const tau = await visit(undefined, STILL);
    await tau.button("Work in: This checkout").click();
    await tau.choose("New worktree");
    await tau.say("Slow start");
    const card = tau.page.getByRole("region", { name: "Worktree setup" });
    await card.getByText("Checking out the worktree").waitFor();
    await card.getByText("Downloading z.bin").waitFor();
    await audit(tau, "a checkout that runs");
    expect(await tau.page.getByText(/files? changed|Skip setup/).count()).toBe(0);
    const { id, cwd } = (await rows(box))[0]! as { id: string; cwd: string };
    expect(await box.transcript(id)).toEqual(["waiting: Slow start"]);
    // A second start in the same repository does not wait for the first one's checkout.
    await box.tau("stop", await box.tau("run", "--worktree", "--detach", "Second"));

    mkdirSync(join(cwd, "inner"));
    const inside = await box.attempt("run", "--cwd", join(cwd, "inner"), "Too early");
    expect(inside.stderr).toContain("is not complete");

    box.write(verdict, "1");
    await card.getByText("Git could not check out the files.").waitFor();
    await audit(tau, "a checkout that has failed");
    rmSync(verdict);
    await card.getByRole("button", { name: "Try again" }).click();
    await card.getByText("Checking out the worktree").waitFor();
    await expect.poll(() => box.processes("echo Downloading").length).toBeGreaterThan(0);
    await box.killAll();

    box.write(join(cwd, "a.txt"), "edited by hand");
    box.write(verdict, "0");
    const safe = await box.host("--safe");
    await box.tau("resume", id);
    await expect.poll(() => box.status(id)).toBe("failed");
    expect([await box.transcript(id), box.model.prompts]).toEqual([["held: Slow start"], []]);
    await box.tau("quit");
    await safe.ended;

    await tau.page.goto(await box.link(id));
    await card.getByRole("button", { name: "Skip setup" }).click();
    await tau.shows("You said: Slow start");
    await tau.page.getByRole("button", { name: "Branch: tau/slow-start", exact: true }).waitFor();
    expect([read(cwd, "a.txt"), read(cwd, "z.bin")]).toEqual(["one\n", "large"]);
    expect(filesHolding(join(box.state, "recovery"), "edited by hand")).toHaveLength(1);
  },
);
