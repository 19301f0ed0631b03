import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, realpathSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { FileChanges } from "../../../actors/kit/git/file-changes.ts";
import { Git } from "../../../actors/kit/git/git.ts";
import { SavedCopies } from "../../../actors/kit/git/saved-copies.ts";
import { Checkouts } from "../../../kits/rewind/checkouts.ts";
import { flagsOf, notesOn } from "../../../kits/rewind/flags.ts";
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
  const listing = (folder = ".") =>
    sh(
      `cd ${folder}; find . \\( -name .git -o -name .state \\) -prune -o -printf '%y %m %p %l\\n' -type f -exec sha1sum {} + | sort`,
    );
  return { root, sh, checkouts, records, recorder, checkout, begin, turn, listing };
}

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

test("a folder with no repository is reported", async () => {
  const { root, checkouts } = await project("");
  expect(await checkouts.locate(join(root, "../records"))).toEqual({
    problem: expect.stringContaining("is not in a Git repository"),
  });
});

test("if a new file blocks a path that must be restored, no file is changed", async () => {
  const { root, sh, listing } = await project("echo 2 | tee a new");
  const files = new FileChanges(new SavedCopies(() => join(root, "..")), { ask() {} } as never);
  const write = async (folder: string) => void sh(`mkdir -p ${folder}/z; cd ${folder}; echo 1 | tee a z/in`);
  const change = async () =>
    files.step.run(await files.plan({ title: "", root, paths: ["a", "new", "z/in"], write }), {} as never);
  sh("touch z");
  const before = listing();
  await expect(change()).rejects.toThrow("z is in the way of z/in");
  expect(listing()).toBe(before);
});

test("checkpoints survive the loss of the project's objects and their own pruning, until they expire", async () => {
  const { root, sh, turn, records, recorder, checkouts, checkout } = await project(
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
  const { before, after } = records.of("a").turns[0]!;
  await checkout.objects.writeInto(join(root, "earlier"), await checkout.objects.diffTrees(after!, before!));
  expect(sh("cat earlier/a")).toBe("second\n");

  await pruneRecords(records, recorder, Date.now() + 31 * 86_400_000);
  await pruneStores(records, recorder, checkouts);
  expect([existsSync(checkout.objects.root), readdirSync(records.folder).filter((name) => name !== "alive")]).toEqual([
    false,
    [],
  ]);
});

test("what the project has packed is not copied, and comes back byte for byte after the project has lost it", async () => {
  const files = "for n in $(seq 60); do head -c 20000 /dev/urandom > file$n; done";
  const converted = "echo 'crlf text eol=crlf' > .gitattributes; printf 'a\\r\\n' > crlf; ln -s crlf link";
  const { root, sh, turn, records, recorder, checkouts, checkout, listing } = await project(
    `echo .state > .git/info/exclude; echo old secret > gone; ${COMMIT}; rm gone; ${files}; ${converted}; ${COMMIT}; git gc -q; echo edited > file1`,
  );
  const { objects } = checkout;
  const copiedKb = () =>
    Number(sh(`find ${objects.root}/objects -type f -links 1 -printf '%s\\n' | awk '{n+=$1} END {print n/1000}'`));
  const prune = async () => {
    await pruneStores(records, recorder, checkouts);
    utimesSync(join(objects.root, "pruned"), 0, 0);
    await pruneStores(records, recorder, checkouts);
  };
  const original = listing();
  const secret = sh("git rev-parse HEAD~:gone").trim();
  const { before, after } = await turn("rm file* crlf link .gitattributes");
  await prune();
  expect(copiedKb()).toBeLessThan(50);

  sh(`git checkout -q --orphan new; git checkout -q main -- .; ${COMMIT}; git branch -qD main; git rm -qr .`);
  sh("git reflog expire --expire=now --all; git gc -q --prune=now");
  await prune();
  expect(copiedKb()).toBeLessThan(50);
  await expect(objects.read([secret]).next()).rejects.toThrow(/missing/);

  sh("rm -rf .git; git init -q");
  await prune();
  expect(sh(`ls ${objects.root}/objects/pack`)).not.toContain("linked");
  await objects.writeInto(root, await objects.diffTrees(after!, before!));
  expect(listing()).toBe(original);
});

test("a pack that is a symbolic link is not relied on", async () => {
  const moveAway = "mkdir ../packs; mv .git/objects/pack/* ../packs; ln -s $PWD/../packs/* .git/objects/pack";
  const { root, sh, turn, checkout, listing } = await project(
    `echo .state > .git/info/exclude; for n in $(seq 60); do echo $n > file$n; done; ${COMMIT}; git gc -q; ${moveAway}`,
  );
  const original = listing();
  const { before, after } = await turn("rm file*");
  sh("rm -r ../packs");
  await checkout.objects.writeInto(root, await checkout.objects.diffTrees(after!, before!));
  expect(listing()).toBe(original);
});

test("a checkpoint that fails says why, and the next one works", async () => {
  const { sh, turn, checkout } = await project("touch a");
  await turn("true");
  sh(`echo damaged > ${checkout.objects.root}/index`);
  expect(notesOn([await turn("touch b")]).join()).toMatch(/checkpoint failed: .*index/);
  expect(await turn("touch c")).toMatchObject({ files: 1 });
});
