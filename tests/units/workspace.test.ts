import { execFileSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Git } from "../../actors/kit/git.ts";
import { projectOf } from "../../actors/system/worktree-folders.ts";
import { listBranches, readCheckout, requireCheckout, switchBranch } from "../../kits/workspace/checkout.ts";
import { clone } from "../../kits/workspace/clone.ts";
import { iconOf } from "../../kits/workspace/icon.ts";
import { merge, planMerge } from "../../kits/workspace/merge.ts";
import { nameFrom } from "../../kits/workspace/naming.ts";
import { planRemoval, removeWorktree } from "../../kits/workspace/removal.ts";
import { settingIn } from "../../kits/workspace/settings.ts";
import { copyIgnored } from "../../kits/workspace/setup-steps.ts";
import { listWorktrees, WorktreeMaker } from "../../kits/workspace/worktrees.ts";
import { scratchFolder } from "../support/scratch.ts";

const ODD = ['-a "b"\nc.txt', "ü 中.txt"];

function write(folder: string, files: Record<string, string>, mode?: number) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text, { mode });
  }
}

function repository(files: Record<string, string> | null = { "a.txt": "one\n", ".gitignore": ".env*\nlocal/\n" }) {
  const home = realpathSync(scratchFolder());
  vi.stubEnv("HOME", home);
  onTestFinished(() => void vi.unstubAllEnvs());
  write(home, { ".gitconfig": "[user]\nname = Test\nemail = test@example.invalid\n" });
  const env = { HOME: home, PATH: "/usr/bin:/bin", GIT_CONFIG_NOSYSTEM: "1" };
  const root = join(home, `-it's a "project"\n`);
  const run = (cwd: string, ...args: string[]) =>
    execFileSync("git", args, { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();
  const commit = (cwd: string, changes: Record<string, string>) => {
    write(cwd, changes);
    run(cwd, "add", "-f", "--", ...Object.keys(changes));
    run(cwd, "commit", "-m", "Change");
  };
  run(home, "init", "-b", "main", root);
  if (files) commit(root, files);
  const git = new Git(async () => env);
  const stored = new Map<string, never>();
  const store = {
    readAll: async (prefix: string) => new Map([...stored].map(([key, value]) => [key.slice(prefix.length), value])),
    write: async (key: string, value: unknown) => {
      if (value) stored.set(key, value as never);
      else stored.delete(key);
    },
  };
  const make = (thread = "t", more = {}) =>
    new WorktreeMaker(git, store).make({ thread, cwd: root, text: "Fix it", ...more });
  return {
    home,
    root,
    run,
    commit,
    git,
    store,
    make,
    read: (...path: string[]) => readFileSync(join(...path), "utf8"),
  };
}

test.each([
  ["Please fix the login bug in src/auth.ts", "fix-login-bug-src-auth"],
  ["--force ../../x.lock; $(id)\n", "force-x-lock-id"],
  ["Don't 修复登录", "dont-修复登录"],
  ["?!", "thread"],
  ["x".repeat(900), "x".repeat(40)],
])("a worktree is named after its prompt (%#)", (prompt, name) => expect(nameFrom(prompt)).toBe(name));

test("a checkout is read in every state, and each changed file counts once", async () => {
  const { home, root, run, commit, git, make } = repository(null);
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
  await expect(switchBranch(git, checkout, "other", "local")).rejects.toThrow(/index\.lock/);
  for (const name of ["--detach", "a b", "@{-1}"])
    await expect(switchBranch(git, checkout, name, "new")).rejects.toThrow("not a name that Git takes");
  rmSync(join(root, ".git/index.lock"));
  run(root, "switch", "--detach");
  write(root, { ".git/MERGE_HEAD": run(root, "rev-parse", "HEAD") });
  expect(await readCheckout(git, root)).toMatchObject({ branch: undefined, operation: "merge" });
});

test("a thread gets one worktree however often it asks, also after a crash or a hook's refusal", async () => {
  const { root, run, commit, git, store, make, read } = repository();
  run(root, "tag", "old");
  commit(root, { "a.txt": "two\n", "sub/b.txt": "" });
  await expect(make("t", { base: "--all" })).rejects.toThrow("There is no branch or commit --all");
  write(root, { ".git/hooks/post-checkout": "#!/bin/sh\necho Not today >&2; exit 1" }, 0o755);
  await expect(make()).rejects.toThrow("Not today");
  expect([await listWorktrees(git, root), run(root, "branch")]).toEqual([[], "* main"]);
  rmSync(join(root, ".git/hooks/post-checkout"));

  const { write: keep } = store;
  store.write = (key, value) =>
    (value as { whole: boolean }).whole ? Promise.reject(new Error("Crash")) : keep(key, value);
  await expect(make()).rejects.toThrow("Crash");
  store.write = keep;
  const first = await make();
  expect([await make(), basename(first), projectOf(first)]).toEqual([first, "fix", root]);
  expect(read(await make("u", { base: "old" }), "a.txt")).toBe("one\n");
  const third = await make("v", { cwd: join(first, "sub") });
  expect([third, projectOf(third)]).toEqual([`${first}-3/sub`, join(root, "sub")]);
  expect((await listWorktrees(git, root)).map(({ branch }) => branch)).toEqual(["tau/fix", "tau/fix-2", "tau/fix-3"]);
  expect((await listBranches(git, root)).filter(({ elsewhere }) => !elsewhere)).toEqual([
    { name: "main", remote: false, elsewhere: false },
  ]);
});

test("only ignored files are copied in, over nothing", async () => {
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
  const { root, run, commit, git, make, read } = repository();
  const cwd = await make();
  commit(cwd, { [ODD[0]!]: "mine\n", ".env": "committed", "b.txt": "new" });
  commit(root, { [ODD[0]!]: "theirs\n" });
  const tryMerge = async () => merge(git, cwd, await planMerge(git, cwd));
  const clashing = await planMerge(git, cwd);
  expect(clashing).toMatchObject({ from: "tau/fix", into: "main", commits: 1, conflicts: [ODD[0]] });
  await expect(merge(git, cwd, clashing)).rejects.toThrow("conflicts with main");
  commit(root, { [ODD[0]!]: "mine\n" });
  await expect(merge(git, cwd, clashing)).rejects.toThrow("has moved");
  for (const name of [".env", "b.txt"]) {
    write(root, { [name]: "the user's" });
    await expect(tryMerge()).rejects.toThrow(name);
    expect(read(root, name)).toBe("the user's");
    rmSync(join(root, name));
  }
  write(root, { "a.txt": "unsaved\n" });
  write(root, { ".git/hooks/pre-merge-commit": "#!/bin/sh\necho Not today >&2; exit 1" }, 0o755);
  await expect(tryMerge()).rejects.toThrow("Not today");
  expect(await readCheckout(git, root)).toMatchObject({ operation: undefined, changed: 1 });
  rmSync(join(root, ".git/hooks/pre-merge-commit"));
  await tryMerge();
  expect([read(root, "b.txt"), read(root, "a.txt")]).toEqual(["new", "unsaved\n"]);
  expect(await planRemoval(git, cwd)).toMatchObject({ keepsBranch: false });
  await removeWorktree(git, cwd, []);
  expect([existsSync(cwd), run(root, "branch")]).toEqual([false, "* main"]);
});

test("removing a worktree drops no work", async () => {
  const { root, run, commit, git, make } = repository();
  const cwd = await make();
  const remove = (...shown: string[]) => removeWorktree(git, cwd, shown);
  await expect(removeWorktree(git, root, [])).rejects.toThrow("not one of Tau's worktrees");
  run(root, "config", "status.showUntrackedFiles", "no");
  write(cwd, { [ODD[1]!]: "new" });
  await expect(remove()).rejects.toThrow("1 file has uncommitted changes");
  run(cwd, "switch", "--detach");
  commit(cwd, { [ODD[1]!]: "new" });
  await expect(remove()).rejects.toThrow("commits on a detached head");
  run(cwd, "switch", "-C", "tau/fix");
  run(cwd, "update-index", "--assume-unchanged", "a.txt");
  await expect(remove()).rejects.toThrow("overlook changes to a.txt");
  run(cwd, "update-index", "--no-assume-unchanged", "a.txt");
  write(cwd, { ".env": "secret" });
  await expect(remove()).rejects.toThrow(".env has appeared");
  await remove(".env");
  expect([existsSync(cwd), run(root, "show", `tau/fix:${ODD[1]}`)]).toEqual([false, "new"]);

  const deletedByHand = await make("u");
  rmSync(deletedByHand, { recursive: true });
  await removeWorktree(git, deletedByHand, []);
  expect(await listWorktrees(git, root)).toEqual([]);

  const withModule = await make("v");
  run(withModule, "-c", "protocol.file.allow=always", "submodule", "add", `file://${encodeURI(root)}`, "module");
  run(withModule, "commit", "-m", "Add a module");
  await expect(removeWorktree(git, withModule, [])).rejects.toThrow("The submodule folder module holds files.");
});

test("a clone appears whole or not at all, and an icon stays inside its project", async () => {
  const { home, root, run, git } = repository({ "public/favicon.ico": "usual" });
  run(home, "clone", "--bare", root, "shop.git");
  const parent = join(home, "code");
  mkdirSync(parent);
  await expect(clone(git, "--upload-pack=false", parent, {})).rejects.toThrow("does not exist");
  expect(readdirSync(parent)).toEqual([]);
  const folder = await clone(git, ` ${home}/shop.git/\n`, parent, {});
  expect(readdirSync(parent)).toEqual(["shop"]);
  await expect(clone(git, `${home}/shop.git`, parent, {})).rejects.toThrow("is there already");
  write(home, { "private.png": "outside" });
  symlinkSync(join(home, "private.png"), join(folder, "icon.png"));
  expect(await iconOf(folder)).toEqual({ mime: "image/x-icon", bytes: Buffer.from("usual") });
});

test("a submodule's own filter never runs, and files in its empty folder keep a worktree", async () => {
  const { home, root, run, commit, git, make } = repository();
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
  await expect(planRemoval(git, path)).rejects.toThrow("The submodule folder inner holds files.");
});

test("a merge does not put a folder in the place of an ignored file", async () => {
  const { root, commit, git, make, read } = repository({ ".gitignore": "build\n" });
  const path = await make();
  commit(path, { "build/x": "" });
  write(root, { build: "Mine" });
  await expect(merge(git, path, await planMerge(git, path))).rejects.toThrow("would overwrite build/x");
  expect(read(root, "build")).toBe("Mine");
});

test("a refused thread's worktree goes, unless it holds changes or commits", async () => {
  const { root, git, store, make, commit } = repository();
  await make("clean");
  const used = await make("used");
  write(used, { "mine.txt": "work" });
  const committed = await make("committed");
  commit(committed, { "mine.txt": "work" });
  for (const thread of ["clean", "used", "committed", "unknown"]) await new WorktreeMaker(git, store).discardOf(thread);
  expect(await listWorktrees(git, root)).toMatchObject([{ path: used }, { path: committed }]);
});
