import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../../support/audit.ts";
import { bash, journey } from "../../support/journey.ts";
import { commitFirst, detach, reasonFor, rowOf } from "./threads.ts";

journey(
  "a prompt waits through a failure, a conflict, a stop and a crash, and starts from the merged work",
  async ({ box }) => {
    commitFirst(box);
    box.model.on("Break", (_, reply) => reply.fail(400, "The request is odd."));
    const commit = "git add . && git -c user.name=A -c user.email=a@example.invalid commit -qm A";
    const first = await detach(
      box,
      "--worktree",
      bash(`echo a > a.txt; echo first > shared.txt; ${commit}; echo more >> a.txt`),
    );
    const second = await detach(box, "--worktree", "Break");
    const read = bash("cat a.txt b.txt shared.txt > all.txt; touch ../../outside");
    const chained = await detach(box, "--after", first.slice(0, 8), "--after", second, read);
    expect(await box.attempt("wait", chained)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/It waits for “Break”, which did not succeed.*odd/),
    });
    expect(await reasonFor(box, chained)).toBe("failed");
    await box.tau("wait", first);

    await box.killAll();
    await box.tau("run", "--thread", second, bash("echo b > b.txt; echo second > shared.txt"));
    await expect.poll(() => reasonFor(box, chained)).toBe("conflict");
    expect((await box.attempt("wait", chained)).stderr).toMatch(/conflicts with the rest in shared\.txt/);

    await box.tau("stop", chained);
    await box.tau("run", "--thread", second, bash("git checkout shared.txt"));
    expect(await box.transcript(chained)).toEqual([`held: ${read}`]);
    await box.tau("resume", chained);
    await box.tau("wait", chained);
    const { cwd } = await rowOf(box, chained);
    expect(readFileSync(join(cwd, "all.txt"), "utf8")).toBe("a\nmore\nb\nfirst\n");
    expect(() => readFileSync(join(cwd, "../../outside"))).toThrow(/ENOENT/);
    expect(box.model.prompts.filter((prompt) => prompt === read)).toHaveLength(1);
    const statusOf = async (thread: string) => box.git("-C", (await rowOf(box, thread)).cwd, "status", "--short");
    expect([await statusOf(first), await statusOf(second), box.git("status", "--short")]).toEqual([
      " M a.txt\n",
      "?? b.txt\n",
      "",
    ]);

    await box.attempt("run", "--thread", second, "Break");
    expect(await box.attempt("run", "--after", second, "Never")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("which did not succeed"),
    });
  },
);

journey("the new-thread screen chains a prompt, which keeps waiting when it is edited", async ({ box, visit }) => {
  commitFirst(box);
  box.config({ threads: { maxRunning: 2 } });
  const finish = box.model.hold("Build the API");
  await detach(box, "--worktree", "Build the API");
  const tau = await visit(undefined, STILL);
  await tau.button("Starts immediately").click();
  await tau.page.getByRole("menuitemcheckbox", { name: "Build the API" }).click();
  await tau.page.keyboard.press("Escape");
  await tau.button("Work in: New worktree").waitFor();
  await audit(tau, "chained draft");
  await tau.say("Write its dcos");
  await tau.says("This prompt starts once these threads have succeeded");
  expect(await tau.button("Skip setup").count()).toBe(0);
  await audit(tau, "waiting thread");
  await tau.button("Edit the prompt").click();
  await tau.button("Starts after Build the API").waitFor();
  await tau.say("Write its docs");
  await tau.button("Start without them").waitFor();
  // A waiting thread takes no run slot.
  await box.tau("run", "Something else");
  finish();
  await tau.shows("You said: Write its docs");
  expect(box.model.prompts).toEqual(["Build the API", "Something else", "Write its docs"]);
});

journey(
  "a chain merges into a base, added folders and an existing worktree, but commits no secret",
  async ({ box }) => {
    commitFirst(box);
    box.git("switch", "-qc", "release");
    box.write(join(box.project, "release.txt"), "");
    box.git("add", ".");
    box.git("commit", "-qm", "Release");
    box.git("switch", "-q", "main");
    const library = join(box.home, "library");
    box.git("clone", "-q", ".", library);
    const both = ["--worktree", "--add-dir", library];
    const first = await detach(box, ...both, "Build it");
    const existing = await detach(box, "--worktree", bash("touch own.txt"));
    await box.tau("wait", first, existing);
    const foldersOf = async (thread: string): Promise<string[]> => {
      const { cwd, addedFolders = [] } = await rowOf(box, thread);
      return [cwd, ...addedFolders];
    };
    const filesOf = async (thread: string) =>
      (await foldersOf(thread)).map((folder) =>
        readdirSync(folder)
          .filter((name) => name.endsWith(".txt"))
          .join(" "),
      );
    const [own = "", added = ""] = await foldersOf(first);
    for (const file of [join(own, "a.txt"), join(own, ".env"), join(added, "b.txt")]) box.write(file, "");

    const chained = await detach(box, ...both, "--base", "release", "--after", first, "Go on");
    expect((await box.attempt("wait", chained)).stderr).toContain("The new file .env of “Build it” may hold a secret");
    expect((await box.attempt("run", "--thread", first, "--after", chained, "In a circle")).stderr).toContain(
      "It waits for a thread that is waiting for this one",
    );
    await box.tau("stop", first);
    await box.tau("run", "--thread", first, bash("rm .env"));
    await expect.poll(() => box.model.prompts).toContain("Go on");
    expect(await filesOf(chained)).toEqual(["a.txt release.txt shared.txt", "b.txt shared.txt"]);

    await box.tau("run", "--thread", existing, "--after", first, "--no-worktree", "Only wait");
    expect(await filesOf(existing)).toEqual(["own.txt shared.txt"]);
    await box.tau("run", "--thread", existing, "--after", first, "Use it");
    expect(await filesOf(existing)).toEqual(["a.txt own.txt shared.txt"]);
  },
);
