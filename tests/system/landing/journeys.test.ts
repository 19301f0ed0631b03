import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../../support/audit.ts";
import { withGitea } from "../../support/gitea.ts";
import { journey } from "../../support/journey.ts";
import type { Sandbox } from "../../support/sandbox.ts";

const CHECK = "! test -e red -a -e green || { echo Red and green clash; exit 1; }";

function repository(box: Sandbox) {
  box.write(join(box.home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n");
  box.write(join(box.project, "a"), "old\n");
  box.git("init", "-qb", "main");
  box.git("add", "-A");
  box.git("commit", "-qm", "Start");
}

function answerWith(box: Sandbox, prompt: string | RegExp, command: string) {
  box.model.on(prompt, ({ results, hasTools }, reply) =>
    hasTools && results.length === 0 ? reply.call("bash", { command }) : reply.say("Done."),
  );
}

function finished(box: Sandbox, title: string, command: string, ...options: string[]) {
  answerWith(box, title, command);
  return box.tau("run", "--detach", "--worktree", ...options, title);
}

const scratchesIn = (box: Sandbox) => box.git("worktree", "list").match(/landing-/g) ?? [];

journey(
  "threads land from the page: one after a conflict, one is left out, and one is undone",
  async ({ box, visit }) => {
    repository(box);
    const red = await finished(box, "Paint it red", "touch red; echo red > a");
    const blue = await finished(box, "Paint it blue", "echo blue > a");
    const green = await finished(box, "Paint it green", "touch green");
    answerWith(
      box,
      /^This branch cannot land, because it conflicts/,
      "git merge main; echo purple > a; git commit -qam Mix",
    );
    await box.tau("wait", red, blue, green);

    const tau = await visit(red, STILL);
    await tau.button(/^Branch: /).click();
    await tau.choose("Land this worktree…");
    await tau.page.getByText("into main · 2 uncommitted files").waitFor();
    await tau.button("Land without a check").waitFor();
    await tau.page.getByRole("textbox", { name: "Check" }).fill(CHECK);
    await audit(tau, "the dialog that queues a landing");
    await tau.button("Land").click();
    const card = tau.page.getByRole("region", { name: "Landing", exact: true });
    await card.getByText("Landed on main").waitFor();

    const { code, stderr } = await box.attempt("land", blue.slice(0, 13), green, "--check", CHECK);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/Paint it green: Not landed\..*\nRed and green clash/)]);
    expect(box.git("show", "main:a")).toBe("purple\n");
    expect(await box.json("inbox")).toContainEqual(expect.objectContaining({ threadId: green, reason: "check" }));
    await card.getByRole("button", { name: "Show the queue" }).click();
    const row = (title: string) =>
      tau.page.getByRole("region", { name: "Finished" }).getByRole("listitem").filter({ hasText: title });
    await row("Paint it green").getByText("Output").click();
    await audit(tau, "the landing queue");
    await row("Paint it blue").getByRole("button", { name: "Undo" }).click();
    await row("Landing undone").waitFor();
    expect([readFileSync(join(box.project, "a"), "utf8"), box.git("status", "--short"), scratchesIn(box)]).toEqual([
      "red\n",
      "",
      [],
    ]);
    await row("Paint it green").getByRole("button", { name: "Paint it green" }).click();
    await card.getByRole("button", { name: "Try again" }).waitFor();
    await audit(tau, "a thread that was left out");
  },
);

journey("a sandboxed thread's merge is set up and checked in a sandbox, and lands after a kill", async ({ box }) => {
  repository(box);
  box.write(join(box.home, "notes/keep"), "");
  const escape = (name: string) => `touch ~/notes/${name} 2>/dev/null || true`;
  box.config({ kitSettings: { "tau.workspace/setup": `${escape("set-up")}; mkdir -p built` } });
  const id = await finished(box, "Add a file", "touch new", "--access", "sandbox");
  await box.tau("wait", id);
  for (const hook of ["post-checkout", "pre-commit"]) {
    box.write(join(box.project, ".git/hooks", hook), `#!/bin/sh\n${escape(hook)}\n`);
    chmodSync(join(box.project, ".git/hooks", hook), 0o755);
  }
  const check = `${escape("check")}; touch built/ran; test -e new; test -e go || sleep 600`;
  await box.tau("land", id, "--check", check, "--detach");
  await expect.poll(() => box.processes("sleep 600").some(({ command }) => command.startsWith("sleep"))).toBe(true);
  expect(scratchesIn(box)).not.toEqual([]);
  await box.killAll();
  box.write(join(box.project, "go"), "");
  box.git("add", "go");
  box.git("-c", "core.hooksPath=/dev/null", "commit", "-qm", "Go");

  await box.tau("wait", id);
  expect(box.git("log", "--first-parent", "--format=%s")).toMatch(/^Merge branch 'tau\/add-a?-?file'\nGo\nStart\n$/);
  await expect.poll(() => scratchesIn(box)).toEqual([]);
  expect(readdirSync(join(box.home, "notes"))).toEqual(["keep"]);
  expect(await box.json("land", "list")).toMatchObject([{ thread: id, stage: "landed", undone: false }]);
});

journey("on a protected base, threads land and are undone through pull requests", async ({ box }) => {
  box.write(join(box.project, "a"), "old\n");
  const gitea = await withGitea(box, { "tau.requests/pollSeconds": 0.5 });
  await gitea.protect();
  const before = box.git("rev-parse", "main");
  const ids = [await finished(box, "Paint it red", "touch red"), await finished(box, "Paint it green", "touch green")];
  expect((await box.attempt("land", ...ids, "--check", CHECK)).code).toBe(1);
  const merged = async () => (await gitea.pulls()).map((pull) => pull.merged);
  expect([await merged(), await gitea.file("red"), await gitea.file("green")]).toEqual([[true], "", undefined]);
  await box.tau("land", "undo", ids[0]!);
  expect([await merged(), await gitea.file("red"), box.git("rev-parse", "main")]).toEqual([
    [true, true],
    undefined,
    before,
  ]);
});
