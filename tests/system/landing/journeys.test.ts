import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../../support/audit.ts";
import { withGitea } from "../../support/gitea.ts";
import { journey } from "../../support/journey.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { PHONE } from "../phone/finger.ts";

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

    const phone = await visit(green, PHONE);
    await phone.button("Try again").waitFor();
    await audit(phone, "a thread that was left out");
    await phone.threadMenu("Land…");
    await phone.page.getByPlaceholder(CHECK).waitFor();
    await audit(phone, "the dialog that queues a landing");
    await phone.page.getByRole("dialog").getByRole("button", { name: "Cancel" }).tap();
    await phone.button("Show the queue").tap();
    await phone.page.getByRole("region", { name: "Finished" }).waitFor();
    await audit(phone, "the landing queue");

    for (const title of ["Paint it blue", "Paint it red"])
      await tau.list
        .locator(".thread-row")
        .filter({ hasText: title })
        .click({ modifiers: ["ControlOrMeta"] });
    await tau.button("Actions for the selected threads").click();
    await tau.choose("Land…");
    await tau.page.getByPlaceholder(CHECK).waitFor();
    await audit(tau, "the dialog for several threads");
    await tau.button("Land").click();
    await tau.says(/^\d threads are queued to land/);
    await box.tau("wait", blue);
    expect(box.git("show", "main:a")).toBe("purple\n");
  },
);

journey("a sandboxed thread's merge is set up and checked in a sandbox, and lands after a kill", async ({ box }) => {
  repository(box);
  box.write(join(box.home, "notes/keep"), "");
  const escape = (name: string) => `touch ~/notes/${name} 2>/dev/null || true`;
  box.config({ kitSettings: { "tau.workspace/setup": `${escape("set-up")}; mkdir -p built` } });
  const id = await finished(box, "Add a file", "touch new", "--access", "sandbox");
  await box.tau("wait", id);
  for (const hook of ["post-checkout", "pre-commit", "post-merge"]) {
    box.write(join(box.project, ".git/hooks", hook), `#!/bin/sh\n${escape(hook)}\n`);
    chmodSync(join(box.project, ".git/hooks", hook), 0o755);
  }
  const check = `${escape("check")}; touch built/ran; test -e new; test -e go || sleep 600`;
  await box.tau("land", id, "--check", check, "--detach");
  expect((await box.attempt("land", id, "--check", "false")).stderr).toContain("is queued with another check");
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

journey(
  "on a protected base, a request that waits holds nobody up, and is merged only as it was checked",
  async ({ box }) => {
    box.write(join(box.project, "a"), "old\n");
    const gitea = await withGitea(box, { "tau.requests/pollSeconds": 0.2 });
    await gitea.protect({ approvals: 1 });
    const before = box.git("rev-parse", "main");
    const green = await finished(box, "Paint it green", "touch green", "--until", CHECK);
    const red = await finished(box, "Paint it red", "touch red", "--until", CHECK);
    answerWith(box, /^This branch cannot land, because the check fails/, "mv green teal");
    const merged = async () => (await gitea.pulls()).map((pull) => pull.merged);
    const files = async () =>
      (await gitea.api("GET", "contents")).map(({ name }) => name).filter((name) => /^(red|green|teal)$/.test(name));
    const opened = (count: number) => expect.poll(merged, { timeout: 240_000 }).toHaveLength(count);

    // Each is checked with its goal's check, and passes it alone.
    for (const [at, id] of [green, red].entries()) {
      await box.tau("land", id, "--detach");
      await opened(at + 1);
    }
    expect(await box.json("land", "list")).toMatchObject([
      { parts: [{ check: CHECK }] },
      { parts: [{ check: CHECK }] },
    ]);
    await gitea.review(2, "APPROVED");
    await box.tau("wait", red);
    expect([await merged(), await files()]).toEqual([[false, true], ["red"]]);
    await gitea.review(1, "APPROVED");
    // The fix is a new commit, which needs an approval of its own.
    await expect
      .poll(async () => gitea.file("teal", (await gitea.pulls())[0].head.sha), { timeout: 120_000 })
      .toBeDefined();
    await gitea.review(1, "APPROVED");
    await box.tau("wait", green);
    expect([await merged(), await files()]).toEqual([
      [true, true],
      ["red", "teal"],
    ]);

    await box.tau("land", "undo", red, "--detach");
    await opened(3);
    await gitea.review(3, "APPROVED");
    await box.tau("wait", red);
    expect([await merged(), await files(), box.git("rev-parse", "main")]).toEqual([
      [true, true, true],
      ["teal"],
      before,
    ]);
  },
);
