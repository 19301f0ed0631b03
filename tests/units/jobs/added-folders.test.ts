import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { covers, overlap } from "../../../actors/host/jobs/locks.ts";
import { OutsideWrites } from "../../../actors/host/thread/outside-writes.ts";
import { rewinding } from "../../../kits/rewind/protocol.ts";
import { inWorktree, workspace } from "../../../kits/workspace/protocol.ts";
import { threadAt } from "../../../machines/protocol/thread.ts";
import { JobHost } from "../../simulation/job-host.ts";

const FILES = "echo one > a; mkdir sub; echo in > sub/in; git add -A; git commit -qm First";
const read = (...path: string[]) => (existsSync(join(...path)) ? readFileSync(join(...path), "utf8") : undefined);

async function twoRepositories() {
  const host = new JobHost();
  host.sh(FILES);
  const library = host.repository("library", FILES);
  const thread = host.addThread();
  await host.ask(threadAt(thread), "add-folder", { path: library });
  const preview = (turns = 1) => host.ask(rewinding, "preview", { thread, turns });
  const rewind = async (keep: string[] = []) => {
    const { entry, stamp } = await preview();
    return host.ask(rewinding, "rewind", { thread, entry, stamp, keep, include: [] });
  };
  const editBoth = () => host.turn(thread, host.bash(`echo two > a; echo three > ${library}/a`));
  const both = () => [read(host.root, "a"), read(library, "a")];
  return { host, library, thread, preview, rewind, editBoth, both };
}

describe("a rewind over two repositories", () => {
  test("takes back both, tells files of the same name apart, and is undone in both", async () => {
    const { host, library, thread, preview, rewind, editBoth, both } = await twoRepositories();
    await editBoth();
    expect((await preview()).files.map(({ path }) => path)).toEqual(["a", join(library, "a")]);
    const [own, added] = [host.root, library].map((cwd) => host.ask(rewinding, "turns", { thread, cwd }));
    const [{ turn, at }] = (await added) as [any];
    expect(await own).toMatchObject([{ turn, files: 1 }]);
    expect(await host.ask(rewinding, "turn-diff", { thread, turn, cwd: library })).toContain("+three");
    expect(await host.ask(rewinding, "turn-diff", { thread, turn, cwd: host.root })).toContain("+two");
    expect(await host.ask(rewinding, "turn-files", { thread, at })).toMatchObject([
      { repository: "project", total: 1 },
      { repository: "library", folder: library, total: 1 },
    ]);

    expect([(await rewind()).files, both()]).toEqual([2, ["one\n", "one\n"]]);
    await host.ask(rewinding, "undo", { thread, keep: [] });
    expect(both()).toEqual(["two\n", "three\n"]);
  });

  test("changes neither while one has a conflict, until that file is kept", async () => {
    const { host, library, rewind, editBoth, both } = await twoRepositories();
    await editBoth();
    host.write({ a: "mine\n" }, library);
    await expect(rewind()).rejects.toThrow(`conflict in "${join(library, "a")}"`);
    expect(both()).toEqual(["two\n", "mine\n"]);
    await rewind([join(library, "a")]);
    expect(both()).toEqual(["one\n", "mine\n"]);
  });

  test("puts the first back when the second cannot be written", async () => {
    const { host, library, thread, rewind, both } = await twoRepositories();
    await host.turn(thread, host.bash(`echo two > a; cd ${library}; echo three > a; git add a`));
    host.write({ ".git/index.lock": "" }, library);
    await expect(rewind()).rejects.toThrow("index.lock");
    expect([both(), host.storedJobs]).toEqual([["two\n", "three\n"], 0]);
  });

  test("says which folders it cannot take back", async () => {
    const { host, library, thread, preview, editBoth } = await twoRepositories();
    host.write({ "notes/a": "" }, host.home);
    await host.ask(threadAt(thread), "add-folder", { path: join(host.home, "notes") });
    await editBoth();
    await host.ask(threadAt(thread), "remove-folder", { path: library });
    const { files, notes } = await preview();
    expect(files.map(({ path }) => path)).toEqual(["a"]);
    expect(notes.join()).toContain(`${join(host.home, "notes")} is not in a Git repository`);
    expect(notes.join()).toContain(`The changes in ${library} stay`);
  });
});

test("a job and a turn exclude each other through any of their folders", () => {
  const thread = { id: "t", cwd: "/app", addedFolders: ["/library/src"] };
  expect(
    [{ checkout: "/library" }, { checkout: "/x", otherCheckouts: ["/app"] }, { checkout: "/lib" }].map((job) =>
      covers(job, thread),
    ),
  ).toEqual([true, true, false]);
  expect(
    [{ lock: "/library" }, { lock: "/x" }].map((job) =>
      overlap({ checkout: "/app", otherCheckouts: ["/library"] }, job),
    ),
  ).toEqual([true, false]);
});

test("a folder is added once, goes with a fork, and is refused if it is not there", async () => {
  const { host, library, thread } = await twoRepositories();
  symlinkSync(library, join(host.home, "link"));
  for (const path of [join(host.home, "link"), host.root]) await host.ask(threadAt(thread), "add-folder", { path });
  await expect(host.ask(threadAt(thread), "add-folder", { path: `${library}x` })).rejects.toThrow("There is no folder");
  await expect(host.ask(threadAt(thread), "remove-folder", { path: host.root })).rejects.toThrow("is not one of");
  await host.ask(threadAt(thread), "fork", { into: "fork" });
  expect([thread, "fork"].map((id) => host.table.get(id)!.addedFolders)).toEqual([[library], [library]]);
});

test("a worktree thread gets one worktree for each repository, and goes on in the checkout once that is removed", async () => {
  const host = new JobHost();
  host.sh(FILES);
  const library = host.repository("library", FILES);
  host.write({ "notes/a": "" }, host.home);
  const cwd = await host.worktree("t");
  host.addThread(cwd, "t");
  for (const path of [
    library,
    join(library, "sub"),
    join(host.root, "sub"),
    join(host.home, "notes"),
    library,
    host.root,
  ])
    await host.ask(threadAt("t"), "add-folder", { path, ownFolder: inWorktree() });
  const [worktree = "", ...rest] = host.table.get("t")!.addedFolders;
  expect(rest).toEqual([join(worktree, "sub"), join(cwd, "sub"), join(host.home, "notes")]);
  await host.ask(workspace, "prepare-folder", { cwd: worktree });
  expect(await host.ask(workspace, "checkout", { cwd: worktree })).toMatchObject({ repository: library, changed: 0 });
  expect(await host.ask(workspace, "worktrees", { cwd: library })).toMatchObject([
    { path: worktree, threads: [{ id: "t" }] },
  ]);

  await host.ask(workspace, "remove", { cwd: worktree });
  expect(host.table.get("t")).toMatchObject({ cwd, addedFolders: [library, join(library, "sub"), ...rest.slice(1)] });
});

test("only what a turn changed outside its folders' repositories is named", async () => {
  const { host, library } = await twoRepositories();
  const other = host.repository("other", `${FILES}; touch -d 2020-01-01 a`);
  symlinkSync(other, join(host.root, "link"));
  const writes = new OutsideWrites();
  const place = { cwd: join(host.root, "sub"), addedFolders: [library] };
  const call = (action: string, subject: string, status = "done") =>
    writes.toolEnded({ action, subject, status, input: "{}", at: Date.now() - 60_000 } as never, place);
  for (const path of ["in", "../a", join(library, "a")]) call("edit", path);
  call("edit", join(other, "a"), "failed");
  call("read", join(other, "sub/in"));
  host.write({ "scratch.log": "" }, host.home);
  call("run", `cat ${other}/a 2>/dev/null > ${host.home}/scratch.log`);
  expect(writes.takeNotice()).toBeUndefined();

  host.write({ "two words": "" }, other);
  call("write", "../link/a");
  call("run", `echo > "${other}/two words"; sed -i s/a/b/ ../../other/sub/in`);
  expect(writes.takeNotice()).toContain(
    `edited ${other}/a. A command probably wrote ${other}/two words, ${other}/sub/in.`,
  );
  expect(writes.takeNotice()).toBeUndefined();
});
