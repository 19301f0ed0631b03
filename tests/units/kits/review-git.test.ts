import {
  appendFileSync,
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Git } from "../../../actors/kit/git/git.ts";
import { branchChanges, workingChanges } from "../../../kits/review/changes.ts";
import { planCommit, undoCommit } from "../../../kits/review/committing.ts";
import { readBlob, readLfsObject, readWorkingFile } from "../../../kits/review/contents.ts";
import { isRoutine } from "../../../kits/review/one-click.ts";
import { type CommitPlan, type Reverted, review, type Shown } from "../../../kits/review/protocol.ts";
import { push } from "../../../kits/review/pushing.ts";
import { Repository } from "../../../kits/review/repository.ts";
import { rowsOf } from "../../../kits/review/rows.ts";
import { stage, stageAll, unstage, unstageAll } from "../../../kits/review/staging.ts";
import { describeCommit } from "../../../kits/review/suggestion.ts";
import { blobsOf, lfsIdIn } from "../../../kits/review/versions.ts";
import { readPatch } from "../../../machines/kit/patch.ts";
import { JobHost } from "../../simulation/job-host.ts";

async function repositoryWith(files?: Record<string, string | Buffer>) {
  const { home, root, env, git, write, ask } = new JobHost();
  appendFileSync(join(home, ".gitconfig"), "[diff]\nnoprefix\nsuppressBlankEmpty\n");
  const save = (saved: Record<string, string | Buffer>) => (
    write(saved),
    git("add", "-A"),
    git("commit", "-m", "Save")
  );
  if (files) save(files);
  const repository = await Repository.around(new Git(async () => env), root);
  const listed = async (side: "staged" | "unstaged") => readPatch((await workingChanges(repository))[side]);
  const shown = async (side: "staged" | "unstaged", path: string, hunk?: number) => ({
    ...(await listed(side)).find((file) => file.path === path)!,
    hunk,
  });
  const read = (path: string) => readFileSync(join(root, path), "latin1");
  const jobs = {
    revert: (what: Shown) => ask(review, "revert", { cwd: root, shown: what }),
    undoRevert: (reverted: Reverted) => ask(review, "undo-revert", { cwd: root, reverted }),
    commit: (message: string, plan: CommitPlan) => ask(review, "commit", { cwd: root, message, plan }),
  };
  return { home, root, env, git, write, save, repository, listed, shown, read, ...jobs };
}

test("a hunk is applied to the right lines, byte for byte, in a file with repeated content", async () => {
  const lines = (added: boolean, changed: boolean) => {
    const all = Array.from({ length: 60 }, () => "caf\xe9\r\n");
    if (changed) all[30] = "chang\xe9d\r\n";
    return `${added ? "new\r\n".repeat(9) : ""}${all.join("")}end`;
  };
  const bytes = (text: string) => Buffer.from(text, "latin1");
  const { root, git, write, repository, shown, read, revert, undoRevert } = await repositoryWith({
    "a b.txt": bytes(`top\n\n${lines(false, false)}`),
  });
  write({ "a b.txt": bytes(`top\n\n${lines(true, true)}`) });
  chmodSync(join(root, "a b.txt"), 0o600);
  const second = await shown("unstaged", "a b.txt", 1);
  expect(second.hunks).toHaveLength(2);

  const reverted = await revert(second);
  expect(read("a b.txt")).toBe(`top\n\n${lines(true, false)}`);
  expect(statSync(join(root, "a b.txt")).mode & 0o777).toBe(0o600);
  await expect(stage(repository, { ...second, hunk: 0 })).rejects.toThrow("has changed since it was shown");
  await expect(revert({ ...second, hunk: 0 })).rejects.toThrow("has changed since it was shown");
  await undoRevert(reverted);
  expect(read("a b.txt")).toBe(`top\n\n${lines(true, true)}`);

  await stage(repository, second);
  expect(git("show", ":a b.txt")).toBe(`top\n\n${lines(false, true)}`);
  git("add", "-A");
  await unstage(repository, await shown("staged", "a b.txt", 1));
  expect(git("show", ":a b.txt")).toBe(`top\n\n${lines(true, false)}`);
});

test("odd names are shown, staged and committed before the first commit, and viewing them does not change the index", async () => {
  const names = ["*", "-rf", "a b/x b/y", "line\nbreak", 'say "hi"\\', "日本語.txt"];
  const { root, git, write, repository, listed, shown, commit } = await repositoryWith();
  write({ ...Object.fromEntries(names.map((name) => [name, `diff --git ${name}\n`])), "-rf": Buffer.from([0, 1]) });
  const files = await listed("unstaged");
  expect(files.map(({ path }) => path)).toEqual(names);
  expect(files.map(({ kind }) => kind).slice(0, 2)).toEqual(["text", "binary"]);
  expect(existsSync(join(root, ".git/index"))).toBe(false);
  await expect(branchChanges(repository, undefined)).rejects.toThrow("no commit yet");

  for (const file of files.slice(0, 2)) await stage(repository, file);
  await unstage(repository, await shown("staged", "*"));
  expect(await planCommit(repository)).toEqual({ all: false, paths: ["-rf"] });
  expect(await describeCommit(repository)).toContain("added: -rf");
  await commit("#1 First", { all: false, paths: ["-rf"] });
  await commit("Rest", await planCommit(repository));
  expect(git("log", "--format=%s") + git("status", "--porcelain")).toBe("Rest\n#1 First\n");

  git("mv", "line\nbreak", "moved é");
  const renamed = await shown("staged", "moved é");
  expect(renamed).toMatchObject({ status: "renamed", from: "line\nbreak" });
  await unstage(repository, renamed);
  expect(git("diff", "--cached")).toBe("");
});

test("the revert of a file, link or deletion can be undone, unless that would overwrite something newer", async () => {
  const { root, write, listed, read, revert, undoRevert } = await repositoryWith({
    gone: "was\n",
    "now-folder": "file\n",
  });
  for (const path of ["gone", "now-folder"]) rmSync(join(root, path));
  write({ fresh: "mine\n", "now-folder/inside": "keep\n" });
  symlinkSync("fresh", join(root, "link"));
  const files = await listed("unstaged");
  const revertOf = (name: string) => revert(files.find(({ path }) => path === name)!);
  await expect(revertOf("now-folder")).rejects.toThrow("now-folder/inside is in the way");
  const [link, fresh, gone] = [await revertOf("link"), await revertOf("fresh"), await revertOf("gone")];
  expect([read("gone"), existsSync(join(root, "fresh"))]).toEqual(["was\n", false]);

  write({ fresh: "newer\n" });
  await expect(undoRevert(fresh)).rejects.toThrow("has changed since the revert");
  rmSync(join(root, "fresh"));
  for (const reverted of [link, fresh, gone]) await undoRevert(reverted);
  expect([read("fresh"), readlinkSync(join(root, "link")), existsSync(join(root, "gone"))]).toEqual([
    "mine\n",
    "fresh",
    false,
  ]);
  await expect(undoRevert({ ...fresh, path: "../out", after: null })).rejects.toThrow("not a file of this");
});

test("a hook's refusal, a held lock and a file added after the preview each stop a commit and stage nothing", async () => {
  const { root, git, write, repository, commit } = await repositoryWith({ a: "1\n", ".env": "" });
  write({ a: "2\n".repeat(50_000), ".env": "TOKEN=tracked\n", notes: "private\n" });
  const told = await describeCommit(repository);
  expect(told).toMatch(/notes.*modified: a\n-1\n\+2/s);
  expect(told).not.toMatch(/TOKEN|private/);
  expect(told.length).toBeLessThan(25_000);

  const plan = await planCommit(repository);
  write({ ".git/index.lock": "" });
  await expect(commit("Go", plan)).rejects.toThrow("Another Git process has locked");
  rmSync(join(root, ".git/index.lock"));
  writeFileSync(join(root, ".git/hooks/pre-commit"), "#!/bin/sh\necho Lint failed; exit 1", { mode: 0o755 });
  await expect(commit("Go", plan)).rejects.toThrow("The repository's pre-commit hook failed.\nLint failed");
  write({ late: "" });
  await expect(commit("Go", plan)).rejects.toThrow("The files to commit have changed");
  expect(git("diff", "--cached") + git("log", "--format=%s")).toBe("Save\n");
});

test("a branch is compared with its merge base, and a merge is committed once it is resolved", async () => {
  const { git, write, save, repository, shown, commit } = await repositoryWith({ a: "1\n" });
  git("switch", "-c", "release");
  save({ released: "r\n" });
  git("switch", "-c", "topic");
  save({ a: "ours\n" });
  git("switch", "main");
  save({ a: "theirs\n", later: "l\n" });
  git("switch", "topic");
  write({ loose: "u\n" });
  const against = async (asked?: string) => {
    const { base, patch } = await branchChanges(repository, asked);
    return [base, ...readPatch(patch).map(({ path }) => path)];
  };
  expect(await against()).toEqual(["main", "a", "released", "loose"]);
  expect(await against("release")).toEqual(["release", "a", "loose"]);
  await expect(against("--absent")).rejects.toThrow("git fetch");

  expect(() => git("merge", "main")).toThrow("Command failed");
  expect(await repository.standing()).toMatchObject({ underway: "merge", conflicts: ["a"] });
  await expect(planCommit(repository)).rejects.toThrow("Resolve the conflicts first: a.");
  await expect(stage(repository, await shown("unstaged", "a"))).rejects.toThrow("still has conflict markers");
  write({ a: "both\n" });
  await stage(repository, await shown("unstaged", "a"));
  await commit("Merge", await planCommit(repository));
  expect(git("show", "HEAD:a") + git("status", "--porcelain") + git("show", "HEAD^2:a")).toBe(
    "both\n?? loose\ntheirs\n",
  );
});

test("a submodule can be staged but not reverted, and a filtered file can be staged only as a whole", async () => {
  const { git, write, repository, shown, revert } = await repositoryWith({
    f: "a\n",
    ".gitattributes": "f filter=up\n",
  });
  git("init", "sub");
  git("-C", "sub", "commit", "--allow-empty", "-m", "One");
  git("add", "sub");
  git("-C", "sub", "commit", "--allow-empty", "-m", "Two");
  const sub = await shown("unstaged", "sub");
  await expect(revert(sub)).rejects.toThrow("is a submodule");
  await stage(repository, sub);
  expect(git("rev-parse", ":sub")).toBe(git("-C", "sub", "rev-parse", "HEAD"));

  git("config", "filter.up.clean", "tr a-z A-Z");
  write({ f: "secret\n" });
  const filtered = await shown("unstaged", "f");
  await expect(stage(repository, { ...filtered, hunk: 0 })).rejects.toThrow('filter "up"');
  await stage(repository, filtered);
  expect(git("show", ":f")).toBe("SECRET\n");
});

test("a push sets the upstream, pushes only its own branch, never forces, and reports what is missing", async () => {
  const { home, env, git, save, repository } = await repositoryWith({ a: "1\n" });
  await expect(Repository.around(new Git(async () => env), home)).rejects.toThrow("not in a Git repository");
  await expect(Repository.around(new Git(async () => ({ PATH: home })), home)).rejects.toThrow(
    "Check that Git is installed",
  );
  await expect(push(repository)).rejects.toThrow("has no remote");
  git("init", "--bare", "../remote");
  git("remote", "add", "origin", "../remote");
  git("config", "remote.origin.push", "+refs/heads/*:refs/heads/*");
  expect(await push(repository)).toEqual({ to: "origin/main", moved: true });
  expect(await push(repository)).toEqual({ to: "origin/main", moved: false });

  git("switch", "-c", "topic", "--track", "origin/main");
  save({ a: "2\n" });
  await push(repository);
  git("commit", "--amend", "-m", "Rewritten");
  await expect(push(repository)).rejects.toThrow("never forces");
  expect(git("rev-parse", "--abbrev-ref", "@{u}")).toBe("origin/topic\n");
  expect(git("-C", "../remote", "show", "main:a") + git("-C", "../remote", "log", "-1", "--format=%s", "topic")).toBe(
    "1\nSave\n",
  );

  const server = createServer((_, response) => response.writeHead(401, { "WWW-Authenticate": "Basic" }).end());
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  git("remote", "set-url", "origin", `http://127.0.0.1:${(server.address() as AddressInfo).port}/r.git`);
  await expect(push(repository)).rejects.toThrow("could not authenticate with origin");
  git("switch", "--detach");
  await expect(push(repository)).rejects.toThrow("detached");
});

test("a config that points the checkout at another folder is refused", async () => {
  const { home, root, env, git } = await repositoryWith({ "a.txt": "" });
  mkdirSync(join(home, "other"));
  git("config", "core.worktree", "../../other");
  await expect(Repository.around(new Git(async () => env), root)).rejects.toThrow("points outside the project");
});

test("a branch made from an upstream project is pushed to the fork", async () => {
  const { home, git, repository } = await repositoryWith({ "a.txt": "" });
  for (const name of ["origin", "upstream"]) {
    git("init", "--bare", join(home, name));
    git("remote", "add", name, join(home, name));
  }
  git("push", "upstream", "main");
  git("switch", "-c", "feature", "upstream/main");
  expect((await push(repository)).to).toBe("origin/feature");
});

test.runIf(process.platform === "linux")(
  "a file name that is not UTF-8 hides only that file, and is not silently left out of a commit",
  async () => {
    const { root, write, repository } = await repositoryWith({ "a.txt": "" });
    write({ "new.txt": "New\n" });
    writeFileSync(Buffer.concat([Buffer.from(`${root}/caf`), Buffer.of(0xe9)]), "");
    expect(await workingChanges(repository)).toMatchObject({ leftOut: 1, unstaged: expect.stringContaining("+New") });
    await expect(planCommit(repository)).rejects.toThrow("not UTF-8");
  },
);

test("staging runs no fsmonitor that the repository configures, and a hook's background job does not block a commit", async () => {
  const { home, root, git, write, repository, shown, commit } = await repositoryWith({ "a.txt": "" });
  write({ "a.txt": "New\n", ".git/hooks/post-commit": `#!/bin/sh\n(while [ -d "${home}" ]; do sleep 0.1; done) &\n` });
  chmodSync(join(root, ".git/hooks/post-commit"), 0o755);
  git("config", "core.fsmonitor", `touch ${home}/ran; false`);
  await stage(repository, await shown("unstaged", "a.txt"));
  const plan = await planCommit(repository);
  expect(existsSync(join(home, "ran"))).toBe(false);
  expect(await commit("Done", plan)).toBe(git("rev-parse", "--short", "HEAD").trim());
});

test("a commit can be undone, keeping its changes, unless it has been built on or pushed", async () => {
  const { git, write, save, repository, commit } = await repositoryWith({ a: "1" });
  const committed = async () => commit("Quick", await planCommit(repository));
  write({ a: "2", b: "new" });
  await undoCommit(repository, await committed(), true);
  expect([git("log", "--format=%s"), git("status", "--porcelain")]).toEqual(["Save\n", " M a\n?? b\n"]);
  git("add", "b");
  await undoCommit(repository, await committed(), false);
  expect(git("status", "--porcelain")).toBe(" M a\nA  b\n");

  const made = await committed();
  git("update-ref", "refs/remotes/origin/main", "HEAD");
  await expect(undoCommit(repository, made, false)).rejects.toThrow("has been pushed");
  save({ c: "later" });
  await expect(undoCommit(repository, made, false)).rejects.toThrow("no longer the latest");
});

test("a one-click commit includes no likely secret, staged or not, and no very large set of files", () => {
  const standing = { root: "/", prefix: "", branch: "main", hasCommits: true, conflicts: [] };
  const heap = Array.from({ length: 101 }, (_, index) => `venv/${index}.py`);
  for (const all of [true, false]) {
    expect(isRoutine({ all, paths: ["src/a.ts", "docs/keys.md"] }, standing)).toBe(true);
    for (const paths of [["a.ts", ".env"], ["deploy/secrets/prod.yaml"], ["infra/main.tfstate"], heap])
      expect(isRoutine({ all, paths }, standing), paths[0]).toBe(false);
  }
});

test("a hook sees the environment that it sees in a terminal, so it can filter by a pattern", async () => {
  const { home, root, env, git, write, repository, commit } = await repositoryWith({ "a.js": "1\n" });
  env.LANGUAGE = "de";
  const hook = `#!/bin/sh\nenv | grep -v '^GIT_AUTHOR_DATE=\\|^_=' | sort > ${home}/seen\n! git diff --cached -- '*.js' | grep -q debugger`;
  write({ ".git/hooks/pre-commit": hook }, root, 0o755);
  write({ "a.js": "debugger\n" });
  git("add", "a.js");
  expect(() => git("commit", "-m", "In a terminal")).toThrow("Command failed");
  const inTerminal = readFileSync(join(home, "seen"), "utf8");
  rmSync(join(home, "seen"));
  await expect(commit("In Tau", await planCommit(repository))).rejects.toThrow("pre-commit hook failed");
  expect(readFileSync(join(home, "seen"), "utf8")).toBe(inTerminal);
});

test("a failed hook is reported with the start and end of its output, in colour", async () => {
  const { root, git, write, repository, commit } = await repositoryWith({ a: "1\n" });
  const noisy = "#!/bin/sh\nprintf '\\033[31merror: first\\033[0m\\n'; seq 20000; echo last; exit 3";
  write(
    { ".git/hooks/pre-commit": "#!/bin/sh\nsleep 0.05", ".git/hooks/commit-msg": noisy, ".git/hooks/pre-push": noisy },
    root,
    0o755,
  );
  write({ a: "2\n" });
  git("init", "--bare", "../remote");
  git("remote", "add", "origin", "../remote");
  const messageOf = (work: Promise<unknown>) => work.then(String, (error: Error) => error.message);
  const messages = [await messageOf(commit("Go", await planCommit(repository))), await messageOf(push(repository))];
  expect(messages.map((text) => text.split("\n", 2))).toEqual(
    ["commit-msg", "pre-push"].map((name) => [
      `The repository's ${name} hook failed.`,
      "\u001b[31merror: first\u001b[0m",
    ]),
  );
  for (const text of messages) expect([text.includes("20000\nlast"), text.length < 9000]).toEqual([true, true]);
});

test("a file that was moved without Git is one rename, which is reverted, brought back and staged whole", async () => {
  const text = "one\ntwo\nthree\nfour\nfive\n";
  const { root, git, write, repository, listed, shown, read, revert, undoRevert } = await repositoryWith({
    "old.txt": text,
  });
  rmSync(join(root, "old.txt"));
  write({ "src/new.txt": `${text}six\n`, "other.txt": "Other\n" });
  const rename = { status: "renamed", from: "old.txt", path: "src/new.txt", added: 1 };
  expect(await listed("unstaged")).toMatchObject([{ path: "other.txt", status: "added" }, rename]);
  expect(readPatch((await branchChanges(repository, "main")).patch)).toMatchObject([{ status: "added" }, rename]);
  expect(git("status", "--porcelain")).toBe(" D old.txt\n?? other.txt\n?? src/\n");

  const reverted = await revert(await shown("unstaged", "src/new.txt"));
  expect([read("old.txt"), existsSync(join(root, "src/new.txt"))]).toEqual([text, false]);
  write({ "old.txt": "Edited since\n" });
  await expect(undoRevert(reverted)).rejects.toThrow("old.txt has changed since the revert");
  write({ "old.txt": text });
  await undoRevert(reverted);
  await stage(repository, await shown("unstaged", "src/new.txt"));
  expect(git("status", "--porcelain")).toBe("R  old.txt -> src/new.txt\n?? other.txt\n");
});

test("Stage all takes exactly the files that were shown, and Unstage all puts them back", async () => {
  const { root, git, write, repository, listed } = await repositoryWith({ a: "a\n", swap: "file\n", "b*": "b\n" });
  rmSync(join(root, "swap"));
  write({ a: "A\n", "swap/inner": "file\n", "b*": "B\n" });
  const stale = await listed("unstaged");
  write({ a: "AA\n" });
  await expect(stageAll(repository, stale)).rejects.toThrow("a has changed since it was shown");
  expect(git("diff", "--cached", "--name-only")).toBe("");
  const files = await listed("unstaged");
  write({ later: "Not seen\n" });
  await stageAll(repository, files);
  expect(git("status", "--porcelain")).toBe("M  a\nM  b*\nR  swap -> swap/inner\n?? later\n");
  await unstageAll(repository, await listed("staged"));
  expect(git("diff", "--cached", "--name-only")).toBe("");
});

test("a file's versions are read from the repository alone", async () => {
  const { home, root, git, write, repository } = await repositoryWith({ a: "stored\n" });
  write({ a: "on disk\n" });
  symlinkSync(home, join(root, "out"));
  expect(Buffer.from((await readBlob(repository, git("rev-parse", "HEAD:a").trim()))!).toString()).toBe("stored\n");
  expect(await readBlob(repository, git("hash-object", "a").trim())).toBeUndefined();
  expect(String(await readWorkingFile(repository, "a"))).toBe("on disk\n");
  expect(await readWorkingFile(repository, "out/.gitconfig")).toBeUndefined();
  await expect(readWorkingFile(repository, "../.gitconfig")).rejects.toThrow("is not a file of this repository");
});

test("an image in Git LFS is shown in place of its pointer's lines, if it has been downloaded", async () => {
  const [kept, absent] = ["ab", "cd"].map((pair) => pair.repeat(32));
  const pointer = (id: string) => `version https://git-lfs.github.com/spec/v1\noid sha256:${id}\nsize 5\n`;
  const { write, repository, shown } = await repositoryWith({ "a.png": pointer(kept!), "a.zip": pointer(kept!) });
  write({ "a.png": pointer(absent!), "a.zip": pointer(absent!), [`.git/lfs/objects/ab/ab/${kept}`]: "image" });
  const kindsOf = async (path: string) =>
    rowsOf([{ ...(await shown("unstaged", path)), key: path }], [], new Set(), false).map(({ kind }) => kind);
  expect(await kindsOf("a.png")).toEqual(["file", "image"]);
  expect(await kindsOf("a.zip")).toContain("lines");
  const before = await readBlob(repository, blobsOf(await shown("unstaged", "a.png")).old!);
  expect(String(await readLfsObject(repository, lfsIdIn(before!)!))).toBe("image");
  expect(await readLfsObject(repository, absent!)).toBeUndefined();
});
