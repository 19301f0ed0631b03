import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { agentJourney } from "../../support/agent-journey.ts";
import { codex } from "../../support/agents.ts";
import { audit, STILL } from "../../support/audit.ts";
import { openRequest, withGitHub } from "../../support/forge.ts";
import { bash, journey } from "../../support/journey.ts";
import { use } from "../../support/kits.ts";
import { changesIn, commentAndSend, commit } from "../../support/reviewing.ts";
import type { Sandbox } from "../../support/sandbox.ts";

const read = (...path: string[]) => (existsSync(join(...path)) ? readFileSync(join(...path), "utf8") : undefined);
const newest = async (box: Sandbox) =>
  (await box.json<{ id: string; cwd: string; addedFolders?: string[] }[]>("threads"))[0]!;

function repository(box: Sandbox, folder: string): string {
  box.write(join(box.home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n");
  box.write(join(folder, "a.txt"), "one\n");
  for (const args of [
    ["init", "-qb", "main"],
    ["add", "-A"],
    ["commit", "-qm", "First"],
  ])
    box.git("-C", folder, ...args);
  return folder;
}

journey("each repository of a worktree thread has its own diff, files, commit and merge", async ({ box, visit }) => {
  repository(box, box.project);
  const library = repository(box, join(box.root, "library"));
  box.write(join(library, ".git/info/exclude"), ".tau\n*.log\n");
  box.write(join(library, ".tau/config.json"), { kitSettings: { "tau.workspace/setup": "touch setup.log" } });
  await box.tau("run", "--cwd", library, "Earlier, in the library");
  await box.tau("run", "Earlier, in the project");
  const tau = await visit(undefined, STILL);
  await tau.button("Add folder").click();
  await tau.page.getByRole("option", { name: /library/ }).click();
  await tau.button("Remove the folder library").waitFor();
  await audit(tau, "a draft with an added folder");
  await tau.button("Work in: This checkout").click();
  await tau.choose("New worktree");
  await audit(tau, "a draft for a new worktree");
  await tau.say("Fix the greeting");
  await tau.button("Trust and run").click();
  await tau.shows("You said: Fix the greeting");
  await tau.settled();
  const { cwd, addedFolders: [worktree = ""] = [] } = await newest(box);
  expect(box.git("-C", worktree, "branch", "--show-current").trim()).toBe("tau/fix-greeting");
  expect(read(worktree, "setup.log")).toBe("");

  await tau.say(bash(`echo app > a.txt; echo shared > ${worktree}/a.txt; echo stray > ${library}/stray.txt`));
  await tau.shows(`A command probably wrote ${library}/stray.txt.`);
  await tau.settled();
  rmSync(join(library, "stray.txt"));
  await tau.button("1 file changed in library").waitFor();
  await tau.button("1 file changed in library in this turn").click();
  await changesIn(tau).getByText("shared").waitFor();
  await tau.button("Folder: library +1").waitFor();
  await audit(tau, "the diff of an added folder");
  await commentAndSend(tau, "shared", "Why?");
  await tau.shows(`${worktree}/a.txt:1`);
  await tau.settled();

  await tau.tool("Files");
  await tau.page.getByRole("treeitem", { name: /a\.txt/ }).dblclick();
  const editor = tau.page.locator(".cm-content:visible");
  await editor.getByText("shared").click();
  await tau.press("End", "!", "ControlOrMeta+s");
  await expect.poll(() => [read(worktree, "a.txt"), read(cwd, "a.txt")]).toEqual(["shared!\n", "app\n"]);

  await tau.page.getByRole("tab", { name: "Review" }).click();
  await commit(tau, "Share the greeting");
  await tau.button(/^Branch: /).click();
  await tau.choose("Merge back…");
  await tau.page
    .getByRole("dialog")
    .getByRole("button", { name: /^Merge/ })
    .click();
  await expect.poll(() => [read(library, "a.txt"), read(box.project, "a.txt")]).toEqual(["shared!\n", "one\n"]);
  await tau.page.getByRole("dialog", { name: /^Merge/ }).waitFor({ state: "detached" });

  await tau.button("Folder: library +1").click();
  await tau.choose("Remove library from this thread");
  await changesIn(tau).getByText("app", { exact: true }).waitFor();
  await tau.threadMenu("Add a folder…");
  await tau.page.getByRole("option", { name: /library/ }).click();
  await tau.button(/^Folder: /).waitFor();
  expect((await newest(box)).addedFolders).toEqual([worktree]);
});

journey("tau run adds and removes folders, and a sub-agent gets worktrees of them all", async ({ box }) => {
  repository(box, box.project);
  const library = repository(box, join(box.root, "library"));
  const empty = join(box.root, "empty");
  box.git("init", "-q", empty);
  const refused = await box.attempt("run", "--worktree", "--add-dir", library, "--add-dir", empty, "Hello");
  expect(refused.stderr).toContain(`${empty} has no commit yet`);
  for (const folder of [box.project, library])
    expect(box.git("-C", folder, "worktree", "list").trim().split("\n")).toHaveLength(1);

  await box.tau("run", "--access", "full", "--add-dir", "../../library", "--add-dir", empty, "Hello");
  const { id, addedFolders } = await newest(box);
  expect(addedFolders).toEqual([library, empty]);
  rmSync(empty, { recursive: true });
  expect((await box.attempt("run", "--thread", id, "Again")).stderr).toContain(`${empty} no longer exists`);
  await box.tau(
    "run",
    "--thread",
    id,
    "--remove-dir",
    empty,
    use("agent_spawn", { name: "Child", task: "Hi", worktree: true }),
  );
  await expect
    .poll(async () => (await box.transcript(id)).join())
    .toMatch(/Its work is in the worktree \S+\/project-\S+ and in \S+\/library-\w+\/child/);
});

journey(
  "a request is opened from an added repository, and a race or another machine is refused",
  async ({ box, visit }) => {
    const forge = await withGitHub(box);
    box.git("switch", "-qc", "shared-fix");
    box.git("commit", "-q", "--allow-empty", "-m", "Fix");
    const app = join(box.root, "app");
    box.git("init", "-q", app);
    box.git("-C", app, "commit", "-q", "--allow-empty", "-m", "First");
    await box.tau("run", "--cwd", box.project, "Earlier");
    await box.tau("run", "--cwd", app, "--add-dir", box.project, "Hello");
    const { id } = await newest(box);
    expect((await box.attempt("machine", "send", id, "desk")).stderr).toContain("Remove its added folders first.");

    const tau = await visit(id, STILL);
    await tau.button(/^Folder: /).click();
    await tau.choose(/^project/);
    await tau.button("Branch: shared-fix").waitFor();
    await openRequest(tau, "Fix what is shared");
    expect(forge.pulls).toMatchObject([{ title: "Fix what is shared", branch: "shared-fix", base: "main" }]);

    await tau.press("ControlOrMeta+Shift+o");
    await tau.page
      .getByRole("option", { name: /\bapp\b/ })
      .first()
      .click();
    await tau.button("Add folder").click();
    await tau.page.getByRole("option", { name: /^project/ }).click();
    await tau.button("Remove the folder project").waitFor();
    for (const model of ["First", "Second"]) {
      await tau.palette("Race models", model);
      await tau.button(`Remove ${model}`).waitFor();
      await tau.page.getByRole("dialog", { name: "Command palette" }).waitFor({ state: "detached" });
    }
    await tau.say("Improve it");
    await tau.says("A race runs in one repository.");
    expect(await tau.composer.inputValue()).toBe("Improve it");
  },
);

journey("an added repository's set-up is never left out without a word", async ({ box, visit }) => {
  repository(box, box.project);
  const library = repository(box, join(box.root, "library"));
  box.write(join(library, ".tau/config.json"), { kitSettings: { "tau.workspace/setup": "touch setup.log" } });
  const { stderr } = await box.attempt("run", "--worktree", "--add-dir", library, "Hello");
  expect(stderr).toContain(`${library} is not trusted, so its setup script`);

  await box.tau("run", "--cwd", library, "Earlier, in the library");
  await box.tau("run", "--worktree", "Alone");
  const tau = await visit((await newest(box)).id, STILL);
  await tau.shows("You said: Alone");
  await tau.threadMenu("Add a folder…");
  await tau.page.getByRole("option", { name: /library/ }).click();
  await tau.button("Folder: project +1").waitFor();
  await tau.say("Together");
  await tau.button("Trust and run").click();
  await tau.shows("You said: Together");
  expect(read((await newest(box)).addedFolders![0]!, "setup.log")).toBe("");
});

agentJourney(codex)(
  "a thread that continues on another agent keeps its folders, although new threads get a worktree",
  async ({ tau: driver, box, visit }) => {
    repository(box, box.project);
    const library = join(box.root, "library");
    box.write(join(library, "a.txt"), "one\n");
    await driver.start("Begin", { addedFolders: [library] });
    await driver.ended();
    await driver.setKitSetting("tau.workspace/newWorktree", true);
    const tau = await visit(driver.id, STILL);
    await tau.shows("You said: Begin");
    await tau.palette("Continue in", "Pi");
    await tau.button("Remove the folder library").waitFor();
    await tau.button(/^(Branch: |Start from )/).waitFor();
    await tau.composer.press("Enter");
    await tau.shows(/^You said: Continue/);
    expect(await newest(box)).toMatchObject({ runtime: "pi", cwd: box.project, addedFolders: [library] });
  },
);
