import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { Git } from "../../../actors/kit/git/git.ts";
import { Worktrees } from "../../../actors/kit/git/worktrees.ts";
import { projectOf } from "../../../actors/system/worktree-folders.ts";
import { recovery } from "../../../kits/recovery/protocol.ts";
import { review } from "../../../kits/review/protocol.ts";
import { listBranches, readCheckout, requireCheckout } from "../../../kits/workspace/checkout.ts";
import { iconOf } from "../../../kits/workspace/icon.ts";
import { nameFrom } from "../../../kits/workspace/naming.ts";
import { type MergePlan, workspace } from "../../../kits/workspace/protocol.ts";
import { settingIn } from "../../../kits/workspace/settings.ts";
import { copyIgnored } from "../../../kits/workspace/setup-steps.ts";
import { threadAt } from "../../../machines/protocol/thread.ts";
import { JobHost } from "../../simulation/job-host.ts";

const ODD = ['-a "b"\nc.txt', "ü 中.txt"];

function write(folder: string, files: Record<string, string>, mode?: number) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text, { mode });
  }
}

function repository(files: Record<string, string> | null = { "a.txt": "one\n", ".gitignore": ".env*\nlocal/\n" }) {
  const host = new JobHost(`-it's a "project"\n`);
  const { home, root, env, ask } = host;
  const run = (cwd: string, ...args: string[]) =>
    execFileSync("git", args, { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();
  const commit = (cwd: string, changes: Record<string, string>) => {
    write(cwd, changes);
    run(cwd, "add", "-f", "--", ...Object.keys(changes));
    run(cwd, "commit", "-m", "Change");
  };
  if (files) commit(root, files);
  return {
    host,
    home,
    root,
    run,
    commit,
    ask,
    git: new Git(async () => env),
    make: host.worktree.bind(host),
    merge: async (cwd: string, shown?: MergePlan) =>
      ask(workspace, "merge", { cwd, ...(shown ?? (await ask(workspace, "plan-merge", { cwd }))) }),
    remove: (cwd: string) => ask(workspace, "remove", { cwd }),
    read: (...path: string[]) => readFileSync(join(...path), "utf8"),
  };
}

const worktreesOf = (git: Git, root: string) => new Worktrees(git, undefined as never).list(root);

test.each([
  ["Please fix the login bug in src/auth.ts", "fix-login-bug-src-auth"],
  ["--force ../../x.lock; $(id)\n", "force-x-lock-id"],
  ["Don't 修复登录", "dont-修复登录"],
  ["?!", "thread"],
  ["x".repeat(900), "x".repeat(40)],
])("a worktree is named after its prompt (%#)", (prompt, name) => expect(nameFrom(prompt)).toBe(name));

test("a checkout's status is read in every state, and each changed file counts once", async () => {
  const { home, root, run, commit, git, make, ask } = repository(null);
  expect(await readCheckout(git, home)).toBeUndefined();
  await expect(readCheckout(new Git(async () => ({ PATH: home })), root)).rejects.toThrow("Git could not be started");
  expect(await readCheckout(git, root)).toMatchObject({ root, branch: "main", head: undefined, changed: 0 });
  await expect(make()).rejects.toThrow("has no commit yet");
  commit(root, { "# branch.head old": "one\n" });
  run(root, "mv", "# branch.head old", "new");
  write(root, Object.fromEntries(ODD.map((name) => [`sub/${name}`, "\0"])));
  write(root, { ".git/index.lock": "" });
  const checkout = await requireCheckout(git, join(root, "sub"));
  expect(checkout).toMatchObject({ root, branch: "main", changed: 3 });
  run(root, "branch", "other");
  await expect(ask(workspace, "switch", { cwd: root, branch: "other", kind: "local" })).rejects.toThrow(/index\.lock/);
  for (const name of ["--detach", "a b", "@{-1}"])
    await expect(ask(workspace, "switch", { cwd: root, branch: name, kind: "new" })).rejects.toThrow(
      "not a valid branch name",
    );
  rmSync(join(root, ".git/index.lock"));
  run(root, "switch", "--detach");
  write(root, { ".git/MERGE_HEAD": run(root, "rev-parse", "HEAD") });
  expect(await readCheckout(git, root)).toMatchObject({ branch: undefined, operation: "merge" });
});

test("a moved file counts once before it is staged, and the index stays as it is", async () => {
  const { root, run, commit, git } = repository(null);
  commit(root, { "old name": "one\n", gone: "two\n" });
  for (const path of ["old name", "gone"]) rmSync(join(root, path));
  write(root, { "new/[name]": "one\n", other: "three\n" });
  const status = run(root, "status", "--porcelain");
  expect(await readCheckout(git, root)).toMatchObject({ changed: 3 });
  expect(run(root, "status", "--porcelain")).toBe(status);
});

test("a thread gets one worktree however often it asks, even after a hook's refusal", async () => {
  const { root, run, commit, git, make, read } = repository();
  run(root, "tag", "old");
  commit(root, { "a.txt": "two\n", "sub/b.txt": "" });
  await expect(make("t", { base: "--all" })).rejects.toThrow("There is no branch or commit --all");
  write(root, { ".git/hooks/reference-transaction": "#!/bin/sh\necho Not today >&2; exit 1" }, 0o755);
  await expect(make()).rejects.toThrow("Not today");
  expect([await worktreesOf(git, root), run(root, "branch")]).toEqual([[], "* main"]);
  rmSync(join(root, ".git/hooks/reference-transaction"));

  const first = await make();
  expect([await make(), basename(first), projectOf(first)]).toEqual([first, "fix", root]);
  expect(read(await make("u", { base: "old" }), "a.txt")).toBe("one\n");
  const third = await make("v", { cwd: join(first, "sub") });
  expect([third, projectOf(third)]).toEqual([`${first}-3/sub`, join(root, "sub")]);
  expect((await worktreesOf(git, root)).map(({ branch }) => branch)).toEqual(["tau/fix", "tau/fix-2", "tau/fix-3"]);
  expect((await listBranches(git, root)).filter(({ elsewhere }) => !elsewhere)).toEqual([
    { name: "main", remote: false, elsewhere: false },
  ]);
});

test("only ignored files are copied into a worktree, and they overwrite nothing", async () => {
  const { root, git, make, read } = repository();
  const cwd = await make();
  write(
    root,
    { ".env": "secret", ".env.test": "theirs", "local/deep/key": "key", "a.txt": "edited", token: "" },
    0o600,
  );
  write(cwd, { ".env.test": "mine" });
  await copyIgnored(git, root, cwd, [".env*", "local", "a.txt", "absent"]);
  expect([".env", ".env.test", "local/deep/key", "a.txt"].map((name) => read(cwd, name))).toEqual([
    "secret",
    "mine",
    "key",
    "one\n",
  ]);
  await expect(copyIgnored(git, root, cwd, ["token"])).rejects.toThrow("token was not copied");
  expect(existsSync(join(cwd, "token"))).toBe(false);
  for (const copy of [["../x"], ["/etc"], ".env"])
    expect(() => settingIn({ copy }, "copy")).toThrow("paths inside the project");
});

test("a merge shows its conflicts first, and never leaves the project half merged or overwrites its files", async () => {
  const { root, run, commit, git, make, read, ask, merge, remove } = repository();
  const cwd = await make();
  commit(cwd, { [ODD[0]!]: "mine\n", ".env": "committed", "b.txt": "new" });
  commit(root, { [ODD[0]!]: "theirs\n" });
  const clashing = await ask(workspace, "plan-merge", { cwd });
  expect(clashing).toMatchObject({ from: "tau/fix", into: "main", commits: 1, conflicts: [ODD[0]] });
  await expect(merge(cwd, clashing)).rejects.toThrow("conflicts with main");
  commit(root, { [ODD[0]!]: "mine\n" });
  await expect(merge(cwd, clashing)).rejects.toThrow("has new commits");
  for (const name of [".env", "b.txt"]) {
    write(root, { [name]: "the user's" });
    await expect(merge(cwd)).rejects.toThrow(name);
    expect(read(root, name)).toBe("the user's");
    rmSync(join(root, name));
  }
  write(root, { "a.txt": "unsaved\n" });
  write(root, { ".git/hooks/pre-merge-commit": "#!/bin/sh\necho Not today >&2; exit 1" }, 0o755);
  await expect(merge(cwd)).rejects.toThrow("The repository's pre-merge-commit hook failed.\nNot today");
  expect(await readCheckout(git, root)).toMatchObject({ operation: undefined, changed: 1 });
  rmSync(join(root, ".git/hooks/pre-merge-commit"));
  await merge(cwd);
  expect([read(root, "b.txt"), read(root, "a.txt")]).toEqual(["new", "unsaved\n"]);
  expect(await ask(workspace, "plan-removal", { cwd })).toMatchObject({ keepsBranch: false });
  await remove(cwd);
  expect([existsSync(cwd), run(root, "branch")]).toEqual([false, "* main"]);
});

test("removing a worktree loses no work", async () => {
  const { root, run, commit, git, make, remove } = repository();
  const cwd = await make();
  await expect(remove(root)).rejects.toThrow("not one of Tau's worktrees");
  run(root, "config", "status.showUntrackedFiles", "no");
  write(cwd, { [ODD[1]!]: "new" });
  await expect(remove(cwd)).rejects.toThrow("1 file has uncommitted changes");
  run(cwd, "switch", "--detach");
  commit(cwd, { [ODD[1]!]: "new" });
  await expect(remove(cwd)).rejects.toThrow("commits on a detached HEAD");
  run(cwd, "switch", "-C", "tau/fix");
  run(cwd, "update-index", "--assume-unchanged", "a.txt");
  await expect(remove(cwd)).rejects.toThrow("ignore changes to a.txt");
  run(cwd, "update-index", "--no-assume-unchanged", "a.txt");
  run(root, "worktree", "lock", cwd);
  await expect(remove(cwd)).rejects.toThrow("is locked");
  run(root, "worktree", "unlock", cwd);
  await remove(cwd);
  expect([existsSync(cwd), run(root, "show", `tau/fix:${ODD[1]}`)]).toEqual([false, "new"]);

  const deletedByHand = await make("u");
  rmSync(deletedByHand, { recursive: true });
  await remove(deletedByHand);
  expect(await worktreesOf(git, root)).toEqual([]);

  const withModule = await make("v");
  run(withModule, "-c", "protocol.file.allow=always", "submodule", "add", `file://${encodeURI(root)}`, "module");
  run(withModule, "commit", "-m", "Add a module");
  run(join(withModule, "module"), "commit", "--allow-empty", "-m", "Only here");
  run(withModule, "commit", "-am", "Move the module");
  await expect(remove(withModule)).rejects.toThrow("has commits that exist only in this worktree");
});

test("a clone is created completely or not at all, and a project's icon must be inside the project", async () => {
  const { home, root, run, ask } = repository({ "public/favicon.ico": "usual" });
  run(home, "clone", "--bare", root, "shop.git");
  const parent = join(home, "code");
  mkdirSync(parent);
  const clone = (source: string) => ask(workspace, "clone", { id: crypto.randomUUID(), source, parent });
  await expect(clone("--upload-pack=false")).rejects.toThrow("does not exist");
  expect(readdirSync(parent)).toEqual([]);
  const folder = await clone(` ${home}/shop.git/\n`);
  expect(readdirSync(parent)).toEqual(["shop"]);
  await expect(clone(`${home}/shop.git`)).rejects.toThrow("already exists");
  write(home, { "private.png": "outside" });
  symlinkSync(join(home, "private.png"), join(folder, "icon.png"));
  expect(await iconOf(folder)).toEqual({ mime: "image/x-icon", bytes: Buffer.from("usual") });
});

test("a submodule's filter never runs, and files in an uninitialized submodule's folder block a worktree's removal", async () => {
  const { home, root, run, commit, git, make, ask } = repository();
  const inner = join(root, "inner");
  run(root, "init", "-b", "main", inner);
  commit(inner, { "b.txt": "one\n", ".gitattributes": "* filter=own\n" });
  run(root, "add", "inner");
  run(root, "commit", "-m", "Add a submodule");
  run(inner, "config", "filter.own.clean", `touch ${home}/ran; cat`);
  write(inner, { "b.txt": "two\n" });
  await readCheckout(git, root);
  expect(existsSync(join(home, "ran"))).toBe(false);

  const path = await make();
  write(path, { "inner/new.c": "" });
  await expect(ask(workspace, "plan-removal", { cwd: path })).rejects.toThrow(
    "The submodule folder inner contains files.",
  );
});

test("a merge does not replace an ignored file with a folder", async () => {
  const { root, commit, make, read, merge } = repository({ ".gitignore": "build\n" });
  const path = await make();
  commit(path, { "build/x": "" });
  write(root, { build: "Mine" });
  await expect(merge(path)).rejects.toThrow("build is in the way of build/x");
  expect(read(root, "build")).toBe("Mine");
});

test("a refused thread's worktree is removed, unless anything in it has been edited or committed", async () => {
  const { root, git, ask, make, commit } = repository();
  const [, used, committed, ignored] = [
    await make("clean"),
    await make("used"),
    await make("committed"),
    await make("ignored"),
  ];
  await sleep(20);
  write(used, { "mine.txt": "work" });
  commit(committed, { "mine.txt": "work" });
  write(ignored, { "local/node_modules/patched.js": "work" });
  for (const thread of ["clean", "used", "committed", "ignored", "unknown"])
    await ask(workspace, "discard-folder", { thread });
  expect(await worktreesOf(git, root)).toMatchObject([{ path: used }, { path: committed }, { path: ignored }]);
});

test("a removed worktree's ignored files are restored to a new worktree or a folder, without its build output", async () => {
  const { host, home, ask, make, remove, read } = repository({
    ".gitignore": ".env*\nlocal/\nnode_modules/\n*.pyc\n",
    "build/x": "",
  });
  const cwd = await make();
  const mine = { ".env": "edited", "build/.env": "in a tracked folder", [`local/${ODD[0]}`]: "notes" };
  write(cwd, { ...mine, "node_modules/a/index.js": "", "local/dist/out.js": "", "a.pyc": "" }, 0o600);
  symlinkSync("../.env", join(cwd, "local/link"));
  expect(await ask(workspace, "plan-removal", { cwd })).toMatchObject({
    saved: [".env", "build/.env", "local/"],
    buildOutput: ["a.pyc", "node_modules/"],
  });
  await remove(cwd);
  const [copy] = await ask(recovery, "list", {});
  expect(copy).toMatchObject({ title: "Removed the worktree fix", files: 5, wasWorktree: true });

  for (const to of [undefined, join(home, "else/where")]) {
    const { folder } = await ask(recovery, "restore", { id: copy!.id, to });
    expect(folder).toBe(to ?? cwd);
    expect(Object.keys(mine).map((name) => read(folder, name))).toEqual(Object.values(mine));
    expect(host.sh("ls -d local/dist/* node_modules *.pyc || true", folder)).toBe("local/dist/out.js\n");
    expect(host.sh("stat -c %a .env; readlink local/link", folder)).toBe("600\n../.env\n");
  }
  expect(host.sh("git status --porcelain; git branch --show-current", cwd)).toBe("tau/fix\n");
});

test("no worktree is removed, and no branch merged, where a thread of another host works", async () => {
  const { host, root, commit, make, merge, remove } = repository();
  const cwd = await make();
  commit(cwd, { "b.txt": "new" });
  const thread = host.addThread(cwd);
  host.others = [
    {
      state: "/other",
      jobs: [],
      threads: [
        { id: thread, cwd },
        { id: "x", cwd: join(root, "sub") },
      ],
    },
  ];
  for (const refused of [() => remove(cwd), () => merge(cwd), () => host.ask(threadAt(thread), "trash", {})])
    await expect(refused()).rejects.toThrow("another Tau host, whose state folder is /other");
  host.others = [];
  await merge(cwd);
  await remove(cwd);
  expect(host.table.get(thread)!.cwd).toBe(root);
});

test("a worktree that is not checked out yet shows no changes, takes no commit and can be removed", async () => {
  const { host, root, run, ask, remove } = repository();
  const [, cwd] = [await host.emptyWorktree("refused"), await host.emptyWorktree("written to")];
  expect(await ask(workspace, "checkout", { cwd })).toMatchObject({ changed: 0, operation: "checkout" });
  await expect(ask(review, "commit-plan", { cwd })).rejects.toThrow("have not been checked out yet");
  write(cwd, { "mine.txt": "work" });
  for (const thread of ["refused", "written to"]) await ask(workspace, "discard-folder", { thread });
  expect(await ask(workspace, "worktrees", { cwd: root })).toMatchObject([{ path: cwd }]);
  await remove(cwd);
  expect([run(root, "branch"), await ask(recovery, "list", {})]).toMatchObject(["* main", [{ files: 1 }]]);
});

test("files that are not checked out yet are never shown or recorded as deleted", async () => {
  const { host, git, run, ask } = repository();
  const cwd = await host.emptyWorktree();
  write(cwd, { "mine.txt": "work" });
  run(cwd, "add", "mine.txt");
  const refusal = "have not been checked out yet";
  await expect(git.at(cwd).withSnapshot((tree) => tree)).rejects.toThrow(refusal);
  await expect(ask(review, "working", { cwd })).resolves.toMatchObject({ staged: "", unstaged: "" });
  await expect(ask(review, "branch", { cwd })).rejects.toThrow(refusal);
  await expect(ask(workspace, "plan-merge", { cwd })).rejects.toThrow(refusal);
});
