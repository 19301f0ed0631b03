import { existsSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { spawn } from "@lydell/node-pty";
import { expect } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
import { audit, STILL } from "../../support/audit.ts";
import type { TauPage } from "../../support/browser.ts";
import { bash, journey } from "../../support/journey.ts";
import type { Sandbox } from "../../support/sandbox.ts";

const rows = (box: Sandbox) => box.json<{ id: string; cwd: string }[]>("threads");

function commit(box: Sandbox, folder: string, files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) box.write(join(folder, name), text);
  box.git("-C", folder, "add", "-A");
  box.git("-C", folder, "commit", "-qm", "Change");
}

function repository(box: Sandbox, settings: Record<string, unknown>) {
  box.write(join(box.home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n");
  box.git("init", "-qb", "main");
  commit(box, box.project, { "a.txt": "one\n", ".gitignore": "*.log\n.tau/config.json\n" });
  const named = Object.entries(settings).map(([name, value]) => [`tau.workspace/${name}`, value]);
  box.write(join(box.project, ".tau/config.json"), { kitSettings: Object.fromEntries(named) });
}

async function branchMenu(tau: TauPage, entry: string | RegExp) {
  await tau.button(/^Branch: /).click();
  await tau.choose(entry);
}

journey(
  "a worktree asks about its set-up, warns of an overlap, keeps up with its base and is removed once merged",
  async ({ box, visit }) => {
    repository(box, { setup: "touch setup.log", teardown: 'basename "$PWD" >> "$TAU_PROJECT/teardown.log"' });
    box.config({ kitSettings: { "tau.workspace/newWorktree": true } });
    await box.tau("run", "--no-worktree", "Earlier, in the checkout");
    const tau = await visit(undefined, STILL);
    await tau.button("Work in: New worktree").click();
    await tau.choose("This checkout");
    await tau.composer.fill("Fix the greeting");
    await tau.button("Work in: This checkout").click();
    await tau.choose("New worktree");
    await tau.composer.press("Enter");
    await tau.page.getByRole("dialog", { name: "Run the project's setup?" }).getByText("touch setup.log").waitFor();
    await audit(tau, "the question about a set-up");
    await tau.button("Trust and run").click();
    await tau.shows("You said: Fix the greeting");
    await tau.settled();
    const { cwd } = (await rows(box))[0]!;
    expect(existsSync(join(cwd, "setup.log"))).toBe(true);

    commit(box, cwd, { "a.txt": "mine\n" });
    await tau.says("1 commit ahead of main");
    await box.tau("run", "Reword the greeting");
    await box.tau("run", "--thread", (await rows(box))[0]!.id, bash("echo other > a.txt"));
    await tau.button("Overlap: 1 other thread changes the same lines").click();
    await tau.page
      .getByRole("list", { name: "Lines that Reword the greeting changes too" })
      .getByText("a.txt:1")
      .waitFor();
    await audit(tau, "an overlap");
    await tau.press("Escape");

    commit(box, box.project, { "a.txt": "theirs\n" });
    await tau.says("1 commit ahead of main and 1 behind");
    await tau.button(/^Branch: /).click();
    await audit(tau, "the branch menu of a worktree");
    await tau.choose(/^Update from main/);
    await tau.page.getByRole("list", { name: "Conflicts" }).getByText("a.txt").waitFor();
    await audit(tau, "an update's conflicts");
    await tau.button("Ask the agent to resolve").click();
    await tau.shows(/You said: Merge main into this branch/);
    await tau.settled();
    commit(box, box.project, { "a.txt": "one\n", "b.txt": "" });
    await branchMenu(tau, /^Update from main/);
    await tau.says("Merged 2 commits of main into tau/fix-greeting.");
    expect(existsSync(join(cwd, "b.txt"))).toBe(true);

    box.git("merge", "-q", "tau/fix-greeting");
    await branchMenu(tau, "Worktrees…");
    await tau.says("tau/fix-greeting · Merged into main");
    await tau.page
      .getByText(/^\d+ kB$/)
      .first()
      .waitFor();
    await audit(tau, "the worktrees");
    await tau.button("Remove 1 merged worktree").click();
    await tau.button("Branch: main").waitFor();
    expect([existsSync(cwd), readFileSync(join(box.project, "teardown.log"), "utf8")]).toEqual([
      false,
      "fix-greeting\n",
    ]);

    await tau.palette("Settings");
    await tau.button("Workspace").click();
    await expect
      .poll(() => tau.page.getByRole("textbox", { name: "Set-up script" }).inputValue())
      .toBe("touch setup.log");
    await audit(tau, "the Workspace settings");
  },
);

journey("Fetch shows how far a branch is behind, and Pull catches up", async ({ box, visit }) => {
  repository(box, {});
  const [remote, colleague] = [join(box.root, "remote.git"), join(box.root, "colleague")];
  box.git("clone", "-q", "--bare", ".", remote);
  box.git("clone", "-q", remote, colleague);
  box.git("remote", "add", "origin", remote);
  box.git("push", "-qu", "origin", "main");
  commit(box, colleague, { "a.txt": "theirs\n" });
  box.git("-C", colleague, "push", "-q");
  const tau = await visit(await box.send("Hello"), STILL);
  await tau.shows("You said: Hello");
  await tau.settled();
  await branchMenu(tau, "Fetch");
  await tau.says("1 commit behind origin/main");
  await branchMenu(tau, /^Pull/);
  await tau.says("Merged 1 commit of origin/main into main.");
  expect(readFileSync(join(box.project, "a.txt"), "utf8")).toBe("theirs\n");

  rmSync(remote, { recursive: true });
  await branchMenu(tau, "Fetch");
  await tau.says("Git could not fetch the remotes.");
});

journey("`tau worktree` lists, updates and removes worktrees", async ({ box }) => {
  repository(box, { newWorktree: true, teardown: "echo The database is busy; exit 3" });
  const [remote, colleague] = [join(box.root, "remote.git"), join(box.root, "colleague")];
  box.git("clone", "-q", "--bare", ".", remote);
  box.git("clone", "-q", remote, colleague);
  box.git("remote", "add", "origin", remote);
  box.write(join(box.agentDir, "trust.json"), { [box.project]: true });
  await box.tau("run", "--base", "origin/main", "Fix it");
  const { id, cwd } = (await rows(box))[0]!;
  commit(box, cwd, { "a.txt": "mine\n" });
  commit(box, colleague, { "a.txt": "theirs\n" });
  box.git("-C", colleague, "push", "-q");
  await box.tau("worktree", "fetch");
  expect(await box.tau("worktree", "list")).toMatch(
    /^tau\/fix +1 commit ahead of origin\/main and 1 behind +\d+ kB +Fix it$/,
  );
  expect(await box.json("worktree", "status", id)).toMatchObject({ root: cwd, overlaps: [] });

  expect(await box.attempt("worktree", "update", "fix", "--rebase", "--resolve")).toMatchObject({
    code: 1,
    stdout: "origin/main conflicts with tau/fix in 1 file.\n  a.txt\n",
  });
  await expect
    .poll(async () => (await box.transcript(id)).at(-1))
    .toContain("You said: Rebase this branch onto origin/main");
  await expect.poll(() => box.status(id)).toBe("idle");
  box.git("branch", "-qu", "origin/main");
  expect(await box.tau("worktree", "pull")).toBe("Merged 1 commit of origin/main into main.");

  for (const wrong of [["remove"], ["remove", "nowhere"], ["lisst"]])
    expect((await box.attempt("worktree", ...wrong)).code).toBe(2);
  expect((await box.attempt("worktree", "remove", "--merged")).stderr).toContain("No worktree is both merged");
  const failed = await box.attempt("worktree", "remove", basename(cwd));
  expect([failed.code, failed.stderr, existsSync(cwd)]).toEqual([
    1,
    expect.stringContaining("The database is busy"),
    true,
  ]);
  await box.tau("worktree", "remove", "--no-teardown", "tau/fix");
  expect(await box.json("worktree", "list")).toEqual([]);
});

journey("`tau run` asks on a terminal before it leaves out a set-up", async ({ box }) => {
  repository(box, { setup: "touch setup.log" });
  for (const answer of ["n", "y"]) {
    const args = [inRoot("dist/tau.js"), "run", "--worktree", "Hello"];
    const pty = spawn(process.execPath, args, { cwd: box.project, env: box.env, cols: 200 });
    let screen = "";
    pty.onData((data) => (screen += data));
    await expect.poll(() => screen).toMatch(/Set-up script: touch setup.log[^]*Trust the project and run it/);
    pty.write(`${answer}\r`);
    await expect.poll(() => screen).toContain("You said: Hello");
    expect(existsSync(join((await rows(box))[0]!.cwd, "setup.log"))).toBe(answer === "y");
  }
});
