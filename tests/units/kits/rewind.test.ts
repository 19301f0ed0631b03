import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { FileChanges } from "../../../actors/kit/git/file-changes.ts";
import { Git } from "../../../actors/kit/git/git.ts";
import { SavedCopies } from "../../../actors/kit/git/saved-copies.ts";
import { Checkouts } from "../../../kits/rewind/checkouts.ts";
import { flagsOf, notesOn } from "../../../kits/rewind/flags.ts";
import type { Change } from "../../../kits/rewind/objects.ts";
import { planFor } from "../../../kits/rewind/plan.ts";
import { pruneRecords, pruneStores } from "../../../kits/rewind/prune.ts";
import { Recorder } from "../../../kits/rewind/recorder.ts";
import { Records } from "../../../kits/rewind/records.ts";
import type { Item } from "../../../machines/protocol/transcript.ts";
import { NO_ATTRIBUTION } from "../../support/no-attribution.ts";
import { scratchFolder } from "../../support/scratch.ts";

const COMMIT = "git add -A; git -c user.name=Test -c user.email=test@example.invalid commit -qm Work";

const failed = (error: unknown) => expect.unreachable(String(error));

async function project(setUp: string) {
  const home = realpathSync(scratchFolder());
  const root = join(home, "project");
  mkdirSync(root);
  const env = { HOME: home, PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  const sh = (script: string) => execFileSync("bash", ["-ec", script], { cwd: root, env, encoding: "utf8" });
  sh(`git init -q -b main; ${setUp}`);
  const life = new AbortController();
  onTestFinished(() => life.abort());
  const checkouts = new Checkouts(new Git(async () => env), { home, piAgent: home, state: join(root, ".state") });
  const records = await Records.load(join(home, "records"), failed);
  const recorder = new Recorder(checkouts, records, NO_ATTRIBUTION, { signal: life.signal, logged: () => failed });
  const checkout = checkouts.at(root);
  const begin = (thread = "a") => recorder.begin({ thread, turn: crypto.randomUUID(), cwd: root, title: "" });
  const turn = async (script: string) => {
    await begin();
    sh(script);
    await recorder.end("a");
    return records.of("a").turns.at(-1)!;
  };
  const plan = async () => {
    const { turns } = records.of("a");
    const changes = turns.toReversed().map(({ before, after }) => checkout.objects.diffTrees(before!, after!));
    return planFor(checkout, (await Promise.all(changes)).flat());
  };
  const effects = async () => Object.fromEntries((await plan()).map(({ path, effect }) => [path, effect]));
  const files = new FileChanges(new SavedCopies(() => home), { ask() {} } as never);
  const { step } = files;
  const prepare = (changes: Change[], keepsFoldersBefore: number) =>
    files.plan({
      title: "",
      root,
      keepsFoldersBefore,
      paths: changes.map(({ path }) => path),
      write: (folder) => checkout.objects.writeInto(folder, changes),
    });
  const write = async (changes: Change[], since: number) => step.run(await prepare(changes, since), {} as never);
  const rewind = async () => {
    const steps = (await plan()).filter(({ before, after }) => before ?? after);
    await write(steps, records.of("a").turns[0]!.at);
    return steps;
  };
  const listing = (folder = ".") =>
    sh(
      `cd ${folder}; find . \\( -name .git -o -name .state \\) -prune -o -printf '%y %m %p %l\\n' -type f -exec sha1sum {} + | sort`,
    );
  return { root, sh, checkouts, records, recorder, checkout, begin, turn, plan, effects, write, rewind, listing };
}

test("every kind of change and file name is rewound and redone byte for byte, even before the first commit", async () => {
  const { turn, rewind, write, listing, checkout } = await project(`
    echo '* text=auto eol=lf' > .gitattributes; printf '\\xef\\xbb\\xbfa\\r\\nb\\r\\n' > crlf; printf '\\0\\1' > binary
    for name in 'a b' 'q"uo'"'"te $'new\\nline' -dash ':(top)*' größe; do echo old > "./$name"; done
    echo s > secret; chmod 600 secret; echo x > script; ln -s crlf link; : > empty; mkdir was-empty
    mkdir folder linked; echo in > folder/in; echo in > linked/in; echo f > file`);
  const before = listing();
  await turn(`
    echo lf > crlf; printf '\\0\\2' > binary; rm -- 'a b' -dash empty; echo new > $'new\\nline'; mv größe moved
    echo new | tee -- q* :* secret; chmod +x script; ln -sf binary link; mkdir -p deep/er; touch deep/er/new was-empty/new
    rm -r folder file linked; echo now > folder; mkdir file; echo now > file/in; ln -s deep linked`);
  await turn("echo again >> crlf; rm moved");
  const after = listing();
  const steps = await rewind();
  expect(listing()).toBe(before);
  await write(await planFor(checkout, steps), 0);
  expect(listing()).toBe(after);
});

test("later edits are merged, and those that cannot be merged are conflicts", async () => {
  const { sh, turn, effects, rewind } = await project(
    `seq 9 | tee far near dropped; printf '\\0a' > binary; echo x | tee gone blocked; mkdir sub; echo x > sub/in; ${COMMIT}`,
  );
  await turn(
    "sed -i s/1/one/ far near dropped; printf '\\0b' > binary; rm -r gone blocked sub; echo a | tee made undone",
  );
  sh(`sed -i s/9/nine/ far; sed -i s/one/uno/ near; rm dropped undone; printf '\\0c' > binary; echo b >> made
      echo mine > gone; mkdir blocked; touch blocked/mine; ln -s .. sub`);
  const conflicts = ["near", "dropped", "binary", "made", "gone", "blocked", "sub/in"];
  expect(await effects()).toEqual({
    far: "merge",
    undone: "none",
    ...Object.fromEntries(conflicts.map((path) => [path, "conflict"])),
  });
  await rewind();
  expect(sh("cat far")).toBe(sh("seq 8; echo nine"));
});

test("the project's repository is only read, even with a detached head, a merge and a held lock", async () => {
  const { sh, turn, rewind, listing } = await project(`
    echo 1 > a; ${COMMIT}; git checkout -qb side; echo 2 > a; ${COMMIT}; git checkout -q --detach main; echo 3 > a; ${COMMIT}
    git -c user.name=T -c user.email=t@example.invalid merge side || true; touch .git/index.lock
    printf '#!/bin/sh\\ntouch ran' > .git/hooks/post-index-change; chmod +x .git/hooks/post-index-change
    git config core.fsmonitor 'touch ran'; git config filter.own.clean 'touch ran'; echo '* filter=own' > .gitattributes`);
  const stamps = () => sh("find .git -printf '%p %T@ %s\\n'");
  const before = [listing(), stamps()];
  await turn("echo resolved > a");
  await rewind();
  expect([listing(), stamps()]).toEqual(before);
});

test("ignored files, large files and nested repositories are never attributed to the turn", async () => {
  const { turn, effects } = await project(`
    printf '.env\\nbuild/\\n*.lock\\n' > .gitignore; echo local > .git/info/exclude; echo 1 | tee .env local kept.lock grows hidden
    git add -f kept.lock; mkdir build; echo 1 > build/old; truncate -s 11M shrinks large; git init -q inner; echo 1 > inner/a`);
  const done = await turn(`
    echo hidden > .gitignore; echo 2 | tee shrinks local kept.lock inner/a; truncate -s 11M grows; sleep 0.02; echo 2 > build/new`);
  expect(await effects()).toEqual({ ".gitignore": "revert", "kept.lock": "revert", "build/new": "remove" });
  expect(done.leftOut.toSorted()).toEqual([".env", "build/old", "grows", "shrinks"]);
  expect(notesOn([done]).join()).toMatch(/left out as large.*"grows".*Submodules.*"inner\/"/);
});

test("a file is flagged if it changed while another thread could write it, or was saved in Tau", async () => {
  const { root, sh, begin, recorder, records } = await project("");
  await begin("a");
  sh("touch early saved");
  await recorder.noteSaved([join(root, "saved"), `${root}-other/early`]);
  await begin("b");
  sh("touch one two");
  await recorder.end("b");
  sh("touch late");
  await recorder.end("a");
  const { at } = records.of("b").turns[0]!;
  const flagged = async (call: object) => {
    const items = [
      { kind: "user", at, text: "Go" },
      { kind: "tool", at, subject: "", input: "{}", ...call },
    ] as Item[];
    const taken = records.of("a").turns.map((turn) => ({ turn, paths: [] }));
    return [...(await flagsOf(taken, [], async () => ({ items }))).keys()].toSorted();
  };
  expect(await flagged({ action: "run" })).toEqual(["one", "saved", "two"]);
  expect(await flagged({ action: "write", subject: "two" })).toEqual(["saved", "two"]);
  expect(await flagged({ action: "read", subject: "two" })).toEqual(["saved"]);
});

test("a linked worktree is recorded without its submodule, and a folder with no repository is reported", async () => {
  const { root, turn, effects, checkouts } = await project(`
    touch a; ${COMMIT}; git clone -q . ../library; git -c protocol.file.allow=always submodule -q add ../library sub; ${COMMIT}
    mv .git ../main.git; rm -rf a sub .gitmodules; git -C ../main.git config core.bare true; git -C ../main.git worktree add -q "$PWD" main
    git -c protocol.file.allow=always -c submodule.sub.url="$PWD/../library" submodule -q update --init`);
  expect((await turn("echo 1 | tee a sub/a")).nested).toEqual(["sub/"]);
  expect(await effects()).toEqual({ a: "revert" });
  await expect(checkouts.rootOf(join(root, "../records"))).rejects.toThrow("is not in a Git repository");
});

test("if a new file blocks a path that must be restored, no file is changed", async () => {
  const { sh, turn, plan, write, listing } = await project("mkdir z; echo 1 | tee a z/in");
  await turn("echo 2 | tee a new; rm -r z");
  const steps = await plan();
  sh("touch z");
  const before = listing();
  await expect(write(steps, 0)).rejects.toThrow("z is in the way of z/in");
  expect(listing()).toBe(before);
});

test("checkpoints survive the loss of the project's objects and their own pruning, until they expire", async () => {
  const { root, sh, turn, rewind, records, recorder, checkouts, checkout } = await project(
    `echo first | tee a still; ${COMMIT}`,
  );
  await turn("echo second > a");
  const old = records.of("a").turns.shift()!;
  await turn("echo third > a");
  await turn("echo fourth > a");
  sh("rm -rf .git; git init -q");
  await pruneStores(records, recorder, checkouts);
  utimesSync(join(checkout.objects.root, "pruned"), 0, 0);
  sh("find .state -path '*/objects/*' -type f -exec touch -d '3 days ago' {} +");
  await pruneStores(records, recorder, checkouts);
  await expect(checkout.objects.filesOf(old.before!)).rejects.toThrow(/not a tree/);
  await rewind();
  expect(readFileSync(join(root, "a"), "utf8")).toBe("second\n");

  await pruneRecords(records, recorder, Date.now() + 31 * 86_400_000);
  await pruneStores(records, recorder, checkouts);
  expect([existsSync(checkout.objects.root), readdirSync(records.folder).filter((name) => name !== "alive")]).toEqual([
    false,
    [],
  ]);
});

test("a checkpoint that fails says why, and the next one works", async () => {
  const { sh, turn, checkout } = await project("touch a");
  await turn("true");
  sh(`echo damaged > ${checkout.objects.root}/index`);
  expect(notesOn([await turn("touch b")]).join()).toMatch(/checkpoint failed: .*index/);
  expect(await turn("touch c")).toMatchObject({ files: 1 });
});

test("a folder with more files than fit in one pack is recorded completely", async () => {
  const { sh, turn, rewind, checkout } = await project(
    "for n in $(seq 5001); do echo file $n > $n; done; : > empty; ln -s 1 link",
  );
  await turn("rm 1 999 empty link");
  await rewind();
  expect(sh("cat 1 999 empty link")).toBe("file 1\nfile 999\nfile 1\n");
  const kept = readdirSync(checkout.objects.root, { recursive: true, encoding: "utf8" });
  expect(kept.filter((path) => path.startsWith("packing"))).toEqual([]);
  expect(kept.filter((path) => /^objects\/\w\w\//.test(path)).length).toBeLessThan(20);
});
