import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { codex } from "../support/agents.ts";
import { STILL } from "../support/audit.ts";
import { openRequest, withGitHub } from "../support/forge.ts";
import { journey } from "../support/journey.ts";
import { changesIn, commentAndSend, commit, push } from "../support/reviewing.ts";
import type { Script } from "../support/scripted-model.ts";

const writing =
  (content: string): Script =>
  ({ results }, reply) =>
    results.length > 0
      ? reply.say(`Wrote ${content.length} characters.`)
      : reply.call("write", { path: "total.js", content });

journey(
  "a prompt in a new worktree leads through a review comment and its fix to an opened pull request",
  async ({ box, visit }) => {
    const forge = await withGitHub(box);
    const [first, fixed] = [
      "export const total = (a, b) => a - b;\n",
      "export const total = (a, b) => a + b; // Adds.\n",
    ];
    box.model.on("Add a total", writing(first));
    box.model.on(/^Please address this review comment.*total\.js.*It should add\.$/s, writing(fixed));

    const tau = await visit(undefined, STILL);
    await tau.button("Work in: This checkout").click();
    await tau.choose("New worktree");
    await tau.button("Work in: New worktree").waitFor();
    await tau.say("Add a total");
    await tau.shows(`Wrote ${first.length} characters.`);
    await tau.settled();
    await tau.button("1 file changed").click();
    await commentAndSend(tau, "a - b", "It should add.");
    await tau.shows(`Wrote ${fixed.length} characters.`);
    await tau.settled();
    await changesIn(tau).getByText("Adds.").waitFor();

    await commit(tau, "Add a total");
    await push(tau);
    await openRequest(tau, "Totals");
    expect(forge.pulls).toMatchObject([{ title: "Totals", branch: "tau/add-total", base: "main" }]);
    expect(box.git("show", "origin/tau/add-total:total.js")).toBe(fixed);
    expect([existsSync(join(box.project, "total.js")), box.git("status", "--porcelain")]).toEqual([false, ""]);
    await tau.list.getByText("#1").waitFor();
  },
);

journey("an agent other than Pi also works in a worktree, and can be rewound there", async ({ box }) => {
  await withGitHub(box);
  codex.setUp(box);
  await box.tau("run", "--worktree", "--runtime", "codex", "--access", "full", codex.run("echo made > made.txt"));
  const [{ id, cwd }] = await box.json<[{ id: string; cwd: string }]>("threads");
  expect([readFileSync(join(cwd, "made.txt"), "utf8"), existsSync(join(box.project, "made.txt"))]).toEqual([
    "made\n",
    false,
  ]);
  await box.tau("rewind", id, "--yes");
  expect(existsSync(join(cwd, "made.txt"))).toBe(false);

  await box.tau("relocate", cwd, box.project);
  expect((await box.attempt("rewind", id, "--undo")).stderr).toContain("which the thread has left");
  expect([cwd, box.project].some((folder) => existsSync(join(folder, "made.txt")))).toBe(false);
});
