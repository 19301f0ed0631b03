// What jobs do about the things that happen around them: other jobs, prompts, edits, and a Git that was killed.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import * as z from "zod/mini";
import { FileChanges } from "../../../actors/kit/git/file-changes.ts";
import { Git } from "../../../actors/kit/git/git.ts";
import { refuseObstacles } from "../../../actors/kit/git/obstacles.ts";
import { SavedCopies } from "../../../actors/kit/git/saved-copies.ts";
import { raceAt } from "../../../kits/race/protocol.ts";
import { recovery } from "../../../kits/recovery/protocol.ts";
import { review } from "../../../kits/review/protocol.ts";
import { workspace } from "../../../kits/workspace/protocol.ts";
import { readPatch } from "../../../machines/kit/patch.ts";
import { threadAt } from "../../../machines/protocol/thread.ts";
import { JobHost } from "../../simulation/job-host.ts";
import { flush } from "../../support/manual-clock.ts";

function project() {
  const host = new JobHost();
  host.sh("seq 9 | tee a b c; git add -A; git commit -qm First");
  return host;
}

/** Jobs of one step, which ends when the test says so. */
function slowJobs(host: JobHost) {
  const ran: string[] = [];
  const ends = new Map<string, () => void>();
  const step = (id: string) => (ran.push(id), new Promise<void>((end) => ends.set(id, end)));
  const run = host.core.jobs.define({ name: "slow", plan: z.string(), steps: [{ run: step }] });
  const start = (id: string, checkout = host.root) =>
    run({ id, doing: id, checkout }, async () => ({ plan: id, answer: id }));
  return { ran, start, end: async (id: string) => (await flush(), ends.get(id)!(), flush()) };
}

/** Crashes the host once the job is stored, before or after its first step. */
async function crashIn(host: JobHost, job: () => Promise<unknown>, when: "before" | "after") {
  host.life.fuse = Infinity;
  const step = host.life.step.bind(host.life);
  let left = when === "before" ? 1 : 2;
  host.life.step = () => {
    const isStep = host.storedJobs > 0 && new Error().stack!.includes("runJobStep");
    if (isStep && --left === 0) host.life.fuse = 0;
    return step();
  };
  await host.untilCrash(job());
  expect([host.life.dead, host.storedJobs]).toEqual([true, 1]);
  await host.crash();
}

test("jobs on one checkout run one at a time and in order, and a repeated job gets the first answer", async () => {
  const host = project();
  const { ran, start, end } = slowJobs(host);
  const answers = [start("first"), start("second"), start("first"), start("elsewhere", host.home + "/other")];
  await flush();
  expect(ran).toEqual(["first", "elsewhere"]);
  for (const id of ["first", "second", "elsewhere"]) await end(id);
  expect(await Promise.all([...answers, start("first")])).toEqual(["first", "second", "first", "elsewhere", "first"]);
  expect(ran).toEqual(["first", "elsewhere", "second"]);
});

test("a prompt waits for the job in its checkout, and a new job is refused while its turn runs", async () => {
  const host = project();
  const { start, end } = slowJobs(host);
  const thread = host.addThread();
  const job = start("first");
  await host.ask(threadAt(thread), "prompt", { text: "Go" });
  await flush();
  expect(host.core.loaded.workingThreads).toEqual([]);
  await end("first");
  await job;
  expect(host.core.loaded.workingThreads).toMatchObject([{ id: thread }]);
  await expect(start("second")).rejects.toThrow(`“${thread}” is working in ${host.root}`);
});

test("quitting lets a running job finish, and accepts no new one", async () => {
  const host = project();
  const { start, end } = slowJobs(host);
  const job = start("first");
  let isDrained = false;
  const draining = host.core.jobs.drain().then(() => (isDrained = true));
  await expect(start("second")).rejects.toThrow("Tau is quitting");
  await flush();
  expect(isDrained).toBe(false);
  await end("first");
  await draining;
  expect([await job, host.storedJobs]).toEqual(["first", 0]);
});

test("a file that was edited after a crash is not overwritten, and the rest of the job is undone", async () => {
  const host = project();
  const { id, threads } = await host.race("sed -i s/1/agent/ a b c");
  await crashIn(host, () => host.ask(raceAt(id), "keep", { entrant: 1 }), "after");
  host.sh("echo mine >> b; git checkout -q c");
  const edited = host.sh("cat b");
  host.start();
  await host.settled();
  expect([host.sh("git status --porcelain"), host.sh("cat b")]).toEqual([" M b\n", edited]);
  expect(host.transcript(threads[0]!)).toEqual([expect.stringMatching(/The partial changes were undone.*"b" changed/)]);
});

test("a job whose kit is off says so, unlocks its checkout, and ends once the kit is back", async () => {
  const host = project();
  const { id, threads } = await host.race("sed -i s/1/agent/ a b");
  await crashIn(host, () => host.ask(raceAt(id), "keep", { entrant: 1 }), "after");
  host.switchedOff.add("tau.race");
  host.start();
  await host.settled();
  expect(host.transcript(threads[0]!)).toEqual([expect.stringMatching(/will try again later.*is not on/)]);
  expect([host.core.jobs.holds({ id: "any", cwd: host.root }), host.storedJobs]).toEqual([false, 1]);
  await host.crash();
  host.switchedOff.clear();
  host.start();
  await host.settled();
  expect([host.sh("git status --porcelain"), host.storedJobs]).toEqual(["", 0]);
});

/** A Keep that was cut short and cannot go on, because its kit is off. */
async function suspendedKeep() {
  const host = project();
  const { id, threads } = await host.race("sed -i s/1/agent/ a b");
  await crashIn(host, () => host.ask(raceAt(id), "keep", { entrant: 1 }), "after");
  host.switchedOff.add("tau.race");
  host.start();
  await expect.poll(() => host.core.jobs.holds({ id: "any", cwd: host.root })).toBe(false);
  return { host, notices: () => host.transcript(threads[0]!) };
}

test("a suspended job does not queue behind a working thread, where it would block that thread's sub-agents", async () => {
  const { host } = await suspendedKeep();
  const parent = host.addThread();
  await host.ask(threadAt(parent), "prompt", { text: "Go" });
  await expect.poll(() => host.core.loaded.workingThreads).toHaveLength(1);
  host.switchedOff.clear();
  host.core.jobs.resume();
  expect([host.core.jobs.holds({ id: "child", cwd: host.root }), host.storedJobs]).toEqual([false, 1]);
  await host.ask(threadAt(parent), "stop", {});
  await expect.poll(() => host.storedJobs, { timeout: 30_000 }).toBe(0);
});

test("only a job that changes the same checkout replaces a suspended one, and the transcript says so", async () => {
  const { host, notices } = await suspendedKeep();
  await host.ask(workspace, "switch", { cwd: host.root, branch: "new", kind: "new" });
  expect(host.storedJobs).toBe(1);
  await host.ask(workspace, "switch", { cwd: host.root, branch: "main", kind: "local" });
  expect(host.storedJobs).toBe(0);
  await expect.poll(() => notices().at(-1)).toMatch(/has given up .* because it is now switching to main/);
});

test("an interrupted branch switch is rolled back although the user has committed since", async () => {
  const host = project();
  const thread = host.addThread();
  host.sh("git switch -qc other; echo 2 | tee -a a b; git commit -qam Other; git switch -q main");
  await crashIn(
    host,
    () => host.ask(workspace, "switch", { cwd: host.root, branch: "other", kind: "local" }),
    "before",
  );
  host.sh("echo 2 >> a; rm b; echo x > x; git add x; git commit -qm Mine");
  host.start();
  await host.settled();
  expect(host.sh("git status --porcelain -b; ls")).toBe("## main\na\nb\nc\nx\n");
  expect(host.transcript(thread)).toEqual([expect.stringContaining("partial changes were undone")]);
});

test("a branch switch that Git refuses leaves a sparse checkout unchanged", async () => {
  const host = project();
  host.sh("mkdir in out; touch in/a out/a; git add -A; git commit -qm Folders; git switch -qc other");
  host.sh(
    "echo 2 | tee -a a out/a; git commit -qam Other; git switch -q main; git sparse-checkout set in; echo mine >> a",
  );
  const state = () => host.listing() + host.git("ls-files", "-t");
  const before = state();
  await expect(host.ask(workspace, "switch", { cwd: host.root, branch: "other", kind: "local" })).rejects.toThrow(
    "overwritten",
  );
  expect([state(), await host.ask(recovery, "list", {})]).toEqual([before, []]);
});

test("a removed worktree's ignored folder is fully restored, including a repository and a read-only folder in it", async () => {
  const host = project();
  host.sh("echo local/ > .gitignore; git add -A; git commit -qm Ignore");
  const cwd = await host.worktree();
  host.sh(
    "mkdir -p local/{build,lib,module}; echo plan > local/build/plan; touch local/module/a; chmod 555 local/module",
    cwd,
  );
  host.sh("git init -q; touch f; git add f; git commit -qm Inner; git gc -q", join(cwd, "local/lib"));
  await host.ask(workspace, "remove", { cwd });
  expect([readdirSync(dirname(cwd)).filter((name) => name.includes("removed")), host.storedJobs]).toEqual([[], 0]);
  const [copy] = await host.ask(recovery, "list", { search: "PLAN" });
  for (const to of [undefined, join(host.home, "rescued")]) {
    const { folder } = await host.ask(recovery, "restore", { id: copy!.id, to });
    expect(host.sh("cat local/build/plan; git -C local/lib log --format=%s", folder)).toBe("plan\nInner\n");
  }
});

test("files written into a half-created worktree are saved before the worktree is rolled back", async () => {
  const host = project();
  await crashIn(host, () => host.worktree(), "after");
  const folder = host.sh("echo ../.tau/worktrees/*/*/").trim();
  host.sh("echo mine > mine; echo mine >> a", join(host.root, folder));
  host.start();
  await host.settled();
  expect(existsSync(join(host.root, folder))).toBe(false);
  expect(await host.ask(recovery, "list", {})).toMatchObject([{ firstPaths: ["a", "mine"] }]);
});

test("a restore into a subfolder of a checkout, or through a link to it, is refused while a thread works there", async () => {
  const host = project();
  await new SavedCopies(() => host.state).save("Saved", host.root, ["a"]);
  const [copy] = await host.ask(recovery, "list", {});
  host.sh("mkdir sub; ln -s project ../link");
  host.others = [{ state: "elsewhere", threads: [{ id: "other", cwd: host.root }], jobs: [] } as never];
  for (const to of [join(host.root, "sub"), join(host.home, "link")])
    await expect(host.ask(recovery, "restore", { id: copy!.id, to, paths: ["a"] })).rejects.toThrow("is working in");
});

test("two names that differ only in case and refer to one file are not treated as two files", async () => {
  // A hard link stands in for a disk that ignores case.
  const host = project();
  host.sh("ln a A");
  const change = { root: host.root, title: "Renamed", paths: ["a", "A"], write: async () => {} };
  await expect(new FileChanges(new SavedCopies(() => host.state), undefined as never).plan(change)).rejects.toThrow(
    "are the same file",
  );
  const created = { path: "A", after: {} };
  expect(() => refuseObstacles(host.root, [created])).toThrow("would be overwritten");
  expect(() => refuseObstacles(host.root, [{ path: "a", before: {} }, created])).not.toThrow();
});

test.each([
  ["committed with CRLF", "true", "git config core.autocrlf input"],
  ["normalized by Git", "echo '* text=auto' > .gitattributes", "true"],
])("reverting a hunk keeps the CRLF of a file that is %s", async (_, before, after) => {
  const host = project();
  host.sh(`${before}; seq 30 | sed 's/$/\\r/' > w; git add -A; git commit -qm Lines; ${after}`);
  const expected = host.sh("sed -i s/^1\\\\b/one/ w; cat w; sed -i s/^30/thirty/ w");
  const [file] = readPatch((await host.ask(review, "working", { cwd: host.root })).unstaged!);
  await host.ask(review, "revert", { cwd: host.root, shown: { path: "w", version: file!.version, hunk: 1 } });
  expect(expected).toMatch(/^one\r\n2\r\n/);
  expect(host.sh("cat w")).toBe(expected);
});

test("a merge that Git had half written is rolled back, except for what the user has written since", async () => {
  const host = project();
  const cwd = await host.worktree();
  host.sh("seq 100 199 | tee a b c d e; git add -A; git commit -qm Work", cwd);
  const { head, onto, into } = await host.ask(workspace, "plan-merge", { cwd });
  await crashIn(host, () => host.ask(workspace, "merge", { cwd, head, onto, into }), "before");
  host.sh(
    `cp ${JSON.stringify(cwd)}/{a,d} .; seq 100 150 > b; rm c; echo mine > e; git add a; touch .git/{index,ORIG_HEAD}.lock`,
  );
  host.start();
  await host.settled();
  expect(host.sh("git status --porcelain; cat e; find .git -name '*.lock'")).toBe("?? e\nmine\n");
});

test("a Git lock file is kept if it is older than the job, or if a running Git process may hold it", async () => {
  const host = project();
  const git = new Git(async () => host.env);
  const startedAt = Date.now() - 2000;
  const running = spawn("git", ["cat-file", "--batch"], { cwd: host.root, env: host.env });
  onTestFinished(() => void running.kill());
  await new Promise((started) => running.stdout.once("data", started) && running.stdin.write("HEAD\n"));
  host.sh("touch .git/index.lock; touch -d '1 hour ago' .git/HEAD.lock");
  const locks = () => readdirSync(join(host.root, ".git")).filter((name) => name.endsWith(".lock"));
  await git.at(host.root).removeStaleLocks(startedAt);
  expect(locks()).toEqual(["HEAD.lock", "index.lock"]);
  running.kill();
  await once(running, "exit");
  await git.at(host.root).removeStaleLocks(startedAt);
  expect(locks()).toEqual(["HEAD.lock"]);
});

test("a second Keep replaces the first, even after the user has edited other files or discarded the first", async () => {
  const host = project();
  const { id } = await host.race(
    "sed -i s/1/first/ a; echo both > b; touch one",
    "sed -i s/1/second/ a; echo both > b; touch two",
  );
  const keep = (entrant: number) => host.ask(raceAt(id), "keep", { entrant });
  const state = () => host.sh("ls; sed -n '1p;$p' a; cat b").replaceAll("\n", " ");
  await keep(1);
  host.sh("echo mine >> a");
  await keep(2);
  expect(state()).toBe("a b c two second mine both ");
  expect(await keep(2)).toMatchObject({ files: 0 });
  host.sh("git checkout -q .; rm two");
  await keep(1);
  expect(state()).toBe("a b c one first 9 both ");
  host.sh("sed -i s/first/mine/ a");
  await expect(keep(2)).rejects.toThrow('The work of Entrant 1, which was kept before, has been edited in "a"');
  expect(state()).toBe("a b c one mine 9 both ");
});

test("files that a job replaced can be restored, and one that was edited since is restored only if the user names it", async () => {
  const host = project();
  const { id } = await host.race("sed -i s/1/agent/ a b; rm c; touch made");
  host.sh("echo mine | tee -a a b; chmod 600 a");
  const before = host.listing();
  await host.ask(raceAt(id), "keep", { entrant: 1 });
  host.sh("echo later >> b");
  const [copy] = await host.ask(recovery, "list", {});
  expect((await host.ask(recovery, "preview", copy!)).files).toEqual([
    { path: "a", effect: "replace", editedSince: false },
    { path: "b", effect: "replace", editedSince: true },
    { path: "c", effect: "restore", editedSince: false },
    { path: "made", effect: "remove", editedSince: false },
  ]);
  expect(await host.ask(recovery, "restore", copy!)).toMatchObject({ files: 3 });
  expect(host.sh("tail -n1 b")).toBe("later\n");
  await expect(host.ask(recovery, "restore", { id: copy!.id, paths: ["../a"] })).rejects.toThrow("does not have");
  await expect(host.ask(recovery, "restore", { id: "../../x" })).rejects.toThrow("There is no saved copy");
  await host.ask(recovery, "restore", { id: copy!.id, paths: ["b"] });
  expect(host.listing()).toBe(before);
  // The edit that the restore replaced is saved in turn.
  await host.ask(recovery, "restore", (await host.ask(recovery, "list", {}))[0]!);
  expect(host.sh("tail -n1 b")).toBe("later\n");
});

test("saved copies are kept for 30 days, and a damaged one does not hide the others", async () => {
  const host = project();
  const copies = new SavedCopies(() => host.state);
  for (const title of ["old", "damaged", "recent"]) await copies.save(title, host.root, ["a"]);
  const failures: unknown[] = [];
  const list = () => copies.list((error) => void failures.push(error));
  const fileOf = Object.fromEntries(
    (await list()).map(({ id, title }) => [title, join(host.state, "recovery", id, "copy.json")]),
  );
  host.sh(`echo '{' > ${fileOf.damaged}`);
  const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000);
  utimesSync(fileOf.old!, daysAgo(31), daysAgo(31));
  utimesSync(fileOf.recent!, daysAgo(29), daysAgo(29));
  await copies.prune((error) => failures.push(error));
  expect([(await list()).map(({ title }) => title), failures.length]).toEqual([["recent"], 1]);
  expect(existsSync(join(fileOf.recent!, "../before/a"))).toBe(true);
});
