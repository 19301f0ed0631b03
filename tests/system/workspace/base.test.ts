import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Git } from "../../../actors/kit/git/git.ts";
import { review } from "../../../kits/review/protocol.ts";
import { CheckoutCache } from "../../../kits/workspace/checkout-cache.ts";
import { workspace } from "../../../kits/workspace/protocol.ts";
import { JobHost } from "../../simulation/job-host.ts";

const commit = (change: string) => `${change}; git add -A; git commit -qm Change`;

function project() {
  const host = new JobHost();
  host.sh(commit("seq 30 > a; mkdir sub; seq 30 > sub/b"));
  const update = (cwd: string, more = {}) => host.ask(workspace, "update", { cwd, from: "base", ...more });
  const mergeBack = async (cwd: string) =>
    host.ask(workspace, "merge", { cwd, ...(await host.ask(workspace, "plan-merge", { cwd })) });
  /** Gives the project a remote, and returns a colleague's clone of it. */
  const publish = () => {
    host.sh("git clone -q --bare . ../remote.git; git remote add origin ../remote.git; git fetch -q");
    host.sh("git branch -qu origin/main; git clone -q ../remote.git ../colleague");
    return join(host.home, "colleague");
  };
  return { host, sh: host.sh, ask: host.ask, root: host.root, update, mergeBack, publish };
}

test("a worktree is compared with its base and merged into it, whichever branches the checkouts are on", async () => {
  const { host, sh, ask, mergeBack } = project();
  sh(`git switch -qc release; ${commit("touch released")}; git switch -q main`);
  const cwd = await host.worktree("t", { base: "release" });
  sh(`git switch -qc renamed; ${commit("echo fix > fix")}`, cwd);
  sh(`git switch -q release; ${commit("touch later")}; git switch -q main`);
  expect((await ask(workspace, "checkout", { cwd }))?.base).toEqual({ name: "release", ahead: 1, behind: 1 });
  const { base, patch } = await ask(review, "branch", { cwd });
  expect([base, patch.match(/^diff .*/gm)]).toEqual(["release", ["diff --git a/fix b/fix"]]);

  await mergeBack(cwd);
  expect(sh("git ls-tree --name-only release; git log -1 --format=%s release; ls")).toBe(
    "a\nfix\nlater\nreleased\nsub\nMerge branch 'renamed'\na\nsub\n",
  );
  sh("git worktree add -q ../release release");
  sh(commit("echo again > fix"), cwd);
  await mergeBack(cwd);
  expect(sh("cat ../release/fix; git -C ../release status --porcelain; ls .git | grep tau || true")).toBe("again\n");
});

test("a remote's branch is fetched before a worktree starts from it or is updated, and before a pull", async () => {
  const { host, sh, ask, root, update, publish } = project();
  const colleague = publish();
  const push = (name: string) => sh(`${commit(`touch ${name}`)}; git push -q`, colleague);
  push("first");
  const cwd = await host.worktree("t", { base: "origin/main" });
  expect(existsSync(join(cwd, "first"))).toBe(true);
  push("second");
  await ask(workspace, "fetch", { cwd });
  expect((await ask(workspace, "checkout", { cwd: root }))?.upstream).toEqual({
    name: "origin/main",
    ahead: 0,
    behind: 2,
  });
  push("third");
  expect(await update(cwd)).toMatchObject({ outcome: "updated", commits: 2, source: "origin/main" });
  expect(await update(cwd)).toMatchObject({ outcome: "current" });
  await expect(update(cwd, { from: "upstream" })).rejects.toThrow("has no upstream branch");

  sh(`git config pull.ff only; ${commit("touch mine")}`);
  await expect(update(root, { from: "upstream" })).rejects.toThrow("have diverged");
  await update(root, { from: "upstream", method: "rebase" });
  expect(sh("git rev-list --count origin/main..; ls third mine")).toBe("1\nmine\nthird\n");

  sh("rm -rf ../remote.git");
  await expect(host.worktree("u", { base: "origin/main" })).rejects.toThrow("use refs/remotes/origin/main as the base");
  const offline = await host.worktree("u", { base: "refs/remotes/origin/main" });
  expect((await ask(workspace, "checkout", { cwd: offline }))?.base?.name).toBe("origin/main");
});

test.each(["merge", "rebase"])(
  "an update by %s keeps uncommitted work, and changes nothing if it cannot be finished",
  async (method) => {
    const { host, sh, update } = project();
    sh(`git config pull.rebase ${method === "rebase"}`);
    host.write({ ".work": "[user]\nemail=work@example.invalid\n" }, host.home);
    sh(`git config --global includeIf.gitdir:${host.root}/.path ~/.work`);
    const cwd = await host.worktree();
    sh(commit("sed -i s/^1$/mine/ sub/b"), cwd);
    sh(commit("sed -i s/^30$/theirs/ sub/b a"));
    const state = () => host.listing(cwd) + sh("git status --porcelain -b; git rev-parse HEAD", cwd);
    sh("sed -i s/^5$/draft/ a; echo note > note", cwd);
    let before = state();
    expect(await update(cwd)).toMatchObject({ outcome: "uncommitted", files: ["a"], method });
    expect(state()).toBe(before);

    sh("git checkout -q a", cwd);
    expect(await update(cwd)).toMatchObject({ outcome: "updated", method });
    expect(
      sh(
        "sed -n '1p;$p' sub/b; git status --porcelain -b; git rev-list --merges --count HEAD; git log -1 --format=%ce",
        cwd,
      ),
    ).toBe(`mine\ntheirs\n## tau/fix\n?? note\n${method === "merge" ? 1 : 0}\nwork@example.invalid\n`);

    sh(commit("sed -i s/^1$/other/ sub/b"));
    before = state();
    expect(await update(cwd)).toMatchObject({ outcome: "conflicts", files: ["sub/b"], method });
    expect(state()).toBe(before);
  },
);

test("a commit that is made while a rebase is worked out stays on the branch", async () => {
  const { host, sh, update } = project();
  const cwd = await host.worktree();
  sh(commit("touch mine"), cwd);
  sh(commit("touch theirs"));
  host.write({ ".git/hooks/pre-rebase": `#!/bin/sh\nrm "$0"; ${commit("touch meanwhile")}\n` }, host.root, 0o755);
  await expect(update(cwd, { method: "rebase" })).rejects.toThrow("changed during the update");
  await update(cwd, { method: "rebase" });
  expect(sh("git ls-files; git status --porcelain", cwd)).toBe("a\nmeanwhile\nmine\nsub/b\ntheirs\n");
});

test("a branch that has been pushed is merged rather than rebased", async () => {
  const { host, sh, update, publish } = project();
  publish();
  const cwd = await host.worktree();
  sh(`${commit("touch mine")}; git push -q ${host.home}/remote.git HEAD`, cwd);
  sh(`git fetch -q; git config pull.rebase true; ${commit("touch theirs")}`);
  expect(await update(cwd)).toMatchObject({ outcome: "updated", method: "merge" });
});

test("two threads overlap where they change the same lines, even if they started from different commits", async () => {
  const { host, sh, ask } = project();
  const old = await host.worktree("old");
  sh(commit("sed -i '1i x\\nx\\nx\\nx\\nx' a"));
  const [fresh, idle] = [await host.worktree("fresh"), await host.worktree("idle")];
  host.addThread(join(old, "sub"), "old");
  host.addThread(fresh, "fresh");
  const overlaps = (cwd: string) => ask(workspace, "overlaps", { cwd });
  sh(commit("sed -i s/^20$/old/ a"), old);
  // Line 20 of this file, and the same line in a worktree without a thread.
  sh("sed -i s/^15$/fresh/ a", fresh);
  sh("sed -i s/^20$/idle/ a", idle);
  expect([await overlaps(old), await overlaps(fresh)]).toEqual([[], []]);

  sh("sed -i s/^20$/fresh/ a; echo 1 > new", fresh);
  sh("echo 2 > new", old);
  const files = (line: number) => [
    { path: "a", lines: [[line, line]] },
    { path: "new", lines: [] },
  ];
  expect(await overlaps(old)).toEqual([{ thread: { id: "fresh", title: "fresh" }, files: files(20) }]);
  expect(await overlaps(fresh)).toEqual([{ thread: { id: "old", title: "old" }, files: files(25) }]);

  const stacked = await host.worktree("stacked", { cwd: old });
  sh("sed -i s/^old$/stacked/ a", stacked);
  expect((await overlaps(stacked)).map(({ thread }) => thread.id)).toEqual(["fresh"]);
});

test("merged worktrees are removed in one step, and those with work in them stay", async () => {
  const { host, sh, ask, root, mergeBack } = project();
  const paths: string[] = [];
  for (const name of ["merged", "squashed", "edited", "open", "unused"]) {
    paths.push(await host.worktree(name));
    if (name !== "unused") sh(commit(`echo ${name} > ${name}`), paths.at(-1));
  }
  const [merged = "", squashed, edited = ""] = paths;
  host.addThread(join(merged, "sub"), "thread");
  for (const cwd of [merged, edited]) await mergeBack(cwd);
  sh(`git merge -q --squash tau/fix-2; git commit -qm Squashed; touch ${edited}/draft`);
  const rows = await ask(workspace, "worktrees", { cwd: root });
  expect(paths.map((path) => rows.find((row) => row.path === path))).toMatchObject([
    { merged: true, changed: 0, threads: [{ id: "thread" }] },
    { merged: true, changed: 0 },
    { merged: true, changed: 1 },
    { merged: false, base: { name: "main", ahead: 1 } },
    { merged: false, base: { ahead: 0 } },
  ]);
  expect((await ask(workspace, "remove-merged", { cwd: root, paths })).removed).toEqual([merged, squashed]);
  expect(sh("git branch --format='%(refname:short)'; git config --get-regexp tau-worktree | wc -l")).toBe(
    "main\ntau/fix-2\ntau/fix-3\ntau/fix-4\ntau/fix-5\n3\n",
  );
});

test("a checkout is read again with two Git processes, and each change of its refs or config shows", async () => {
  const { host, sh, publish } = project();
  const colleague = publish();
  const cwd = await host.worktree();
  let started = 0;
  const git = new Git(async () => (started++, host.env));
  const cache = new CheckoutCache(git);
  // As if each change had been made a while ago.
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3_600_000 });
  onTestFinished(() => void vi.useRealTimers());
  for (const change of [
    commit("touch mine"),
    "touch draft",
    "touch another",
    "rm draft another",
    `cd ${host.root}; ${commit("touch theirs")}`,
    `git push -q ${host.home}/remote.git HEAD; git -C ${host.root} fetch -q`,
    "git branch -qu origin/tau/fix",
    `(cd ${colleague}; git fetch -q; git switch -q tau/fix; ${commit("touch more")}; git push -q); git -C ${host.root} fetch -q`,
    "git pack-refs --all; git branch -qrD origin/tau/fix",
    "git config tau-worktree.fix.base refs/remotes/origin/main",
    "git switch -qc other",
  ]) {
    const before = await cache.read(cwd);
    sh(change, cwd);
    const after = await cache.read(cwd);
    expect(after, change).not.toEqual(before);
    expect(after, change).toEqual(await new CheckoutCache(git).read(cwd));
    started = 0;
    expect([await cache.read(cwd), started], change).toEqual([after, 2]);
  }
});

/** Crashes a new host at each point of `act` in turn, and calls `check` once the next host has recovered, until that returns true. */
async function crashEverywhere(
  prepare: (made: ReturnType<typeof project>) => Promise<Record<"act" | "check", () => Promise<unknown>>>,
  leftovers = ":",
) {
  let interrupted = 0;
  for (let fuse = 0; ; fuse++) {
    const made = project();
    const { host } = made;
    const { act, check } = await prepare(made);
    host.life.fuse = fuse;
    await host.untilCrash(act());
    const hasCrashed = host.life.dead;
    await host.crashCompletely();
    if (!hasCrashed) break;
    interrupted += host.storedJobs;
    if (host.storedJobs > 0) host.sh(leftovers);
    host.start();
    await expect.poll(() => host.storedJobs).toBe(0);
    const isPast = await check();
    expect(host.logged).toEqual([]);
    await host.crashCompletely();
    if (isPast) break;
  }
  expect(interrupted).toBeGreaterThan(1);
}

test("a fetch that a crash interrupts leaves no lock in the way of the next one", () =>
  crashEverywhere(async ({ sh, ask, root, publish }) => {
    const colleague = publish();
    sh(`${commit("touch new")}; git push -q`, colleague);
    const act = () => ask(workspace, "fetch", { cwd: root });
    async function check() {
      await act();
      expect(sh("git rev-list --count ..origin/main; find .git -name '*.lock'")).toBe("1\n");
    }
    return { act, check };
  }, "touch .git/refs/remotes/origin/main.lock"));

test("after a crash a teardown is not repeated, and no worktree is gone without it", () =>
  crashEverywhere(async ({ host, sh, ask }) => {
    host.kitSettings = { "tau.workspace/teardown": "echo ran >> ~/teardowns" };
    const cwd = await host.worktree();
    async function check() {
      expect(existsSync(cwd) ? ["", "ran\n"] : ["ran\n"]).toContain(sh("touch ~/teardowns; cat ~/teardowns"));
      if (!existsSync(cwd)) return true;
      await ask(workspace, "remove", { cwd });
      expect(existsSync(cwd)).toBe(false);
    }
    return { act: () => ask(workspace, "remove", { cwd }), check };
  }));
