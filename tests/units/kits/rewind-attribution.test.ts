import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { recovery } from "../../../kits/recovery/protocol.ts";
import { attribute } from "../../../kits/rewind/attribution.ts";
import { rewinding } from "../../../kits/rewind/protocol.ts";
import { TurnWatch } from "../../../kits/rewind/turn-watch.ts";
import { JobHost } from "../../simulation/job-host.ts";

/** Longer than the margin that a command's time is given. */
const pause = () => sleep(400);

function project(files = "seq 9 | tee a b c") {
  const host = new JobHost();
  host.sh(`${files}; git add -A; git commit -qm First`);
  const thread = host.addThread();
  const preview = (turns = 1) => host.ask(rewinding, "preview", { thread, turns });
  const verdicts = async () =>
    Object.fromEntries((await preview()).files.map(({ path, basis, flag }) => [path, basis ?? flag]));
  const rewind = async (turns = 1) => {
    const { entry, stamp } = await preview(turns);
    return host.ask(rewinding, "rewind", { thread, entry, stamp, include: [], keep: [] });
  };
  const byHand = (script: string) => async () => (await pause(), host.sh(script), pause());
  return {
    host,
    thread,
    verdicts,
    rewind,
    byHand,
    undo: (...keep: string[]) => host.ask(rewinding, "undo", { thread, keep }),
  };
}

test("a turn that ran no command is attributed only the files that it edited", async () => {
  const { host, thread, verdicts, rewind, byHand } = project("seq 9 | tee a b c; mkdir real; ln -s real link");
  const edits = ["a", "link/new", "b"].map((path) => host.edit(path, "agent\n"));
  await host.turn(thread, ...edits, byHand("echo mine | tee -a b thesis; rm c"));
  const unnamed = expect.stringContaining("ran no command");
  expect(await verdicts()).toEqual({
    a: "certain",
    "real/new": "certain",
    b: expect.stringContaining("other than the agent"),
    c: unnamed,
    thesis: unnamed,
  });
  await rewind();
  expect(host.sh("git status --porcelain")).toBe(" M b\n D c\n?? thesis\n");
});

test("a turn that ran commands is attributed only the changes made while one was running", async () => {
  const { host, thread, verdicts, byHand } = project("seq 9 | tee a b; mkdir old; touch old/in");
  await host.turn(
    thread,
    byHand("mkdir mine; touch mine/early"),
    host.bash("echo x > a; mkdir -p to; mv old to/moved; rm b"),
    host.edit("made", "x"),
    byHand("touch mine/late"),
  );
  const between = expect.stringContaining("was not running a command");
  expect(await verdicts()).toEqual({
    ...Object.fromEntries(["a", "b", "old/in", "to/moved/in"].map((path) => [path, "inferred"])),
    made: "certain",
    "mine/early": between,
    "mine/late": between,
  });
});

test("a rename is rewound under both names, even if something else touches its folder later", async () => {
  const { host, thread, rewind, byHand } = project();
  await host.turn(thread, host.bash("git mv a moved"), byHand("touch .b.swp; rm .b.swp"));
  await rewind();
  expect(host.sh("git status --porcelain")).toBe("");
});

test("the user's deletions and moves between two tool calls are kept, even if the agent then writes in that folder", async () => {
  const { host, thread, rewind, byHand } = project(
    "seq 9 | tee a gone; mkdir ../downloads; echo mine > ../downloads/spec",
  );
  const edits = [host.edit("docs/index", "x"), host.edit("new", "x")];
  await host.turn(thread, host.bash("ls"), byHand("rm gone; mv ../downloads docs"), ...edits);
  await rewind();
  expect(host.sh("git status --porcelain -uall")).toBe(" D gone\n?? docs/spec\n");
});

test("the user's saves are still attributed to the user after the agent stashes and restores them", async () => {
  const { host, thread, rewind, byHand } = project();
  const save = byHand("echo mine >> b; echo mine > notes");
  await host.turn(thread, host.edit("a", "agent"), save, host.bash("git stash -u; git stash pop"));
  await rewind();
  expect(host.sh("git status --porcelain")).toBe(" M b\n?? notes\n");
});

test("a sub-agent's work is rewound with its parent's turn, and another thread's work is not", async () => {
  const { host, thread, verdicts } = project();
  const [child, other] = [host.addThread(host.root, "child", thread), host.addThread()];
  const writing = (id: string, file: string) => () => host.turn(id, host.edit(file, "x"));
  await host.turn(thread, writing(child, "from-child"), writing(other, "from-other"));
  expect(await verdicts()).toEqual({
    "from-child": "inferred",
    "from-other": expect.stringContaining("Another thread"),
  });
});

test("a checkpoint from release 0.1.0 rewinds no file for a turn without a tool call", async () => {
  const { host, thread, verdicts, byHand } = project();
  await host.turn(thread, byHand("echo mine > thesis"));
  await host.crashCompletely();
  const file = join(host.state, "checkpoints/threads", `${thread}.json`);
  const stored = JSON.parse(readFileSync(file, "utf8"));
  delete stored.turns[0].origins;
  writeFileSync(file, JSON.stringify(stored));
  host.start();
  expect(await verdicts()).toEqual({ thesis: expect.stringContaining("ran no command") });
});

test("changes made while a background process of the thread runs are attributed to the turn, and to a later turn that runs a command", async () => {
  const { host, thread, verdicts, byHand } = project();
  host.processes = [1];
  const starting = { ...host.bash("watcher &"), run: () => ((host.processes = [1, 2]), pause()) };
  await host.turn(thread, starting, byHand("touch generated"));
  expect(await verdicts()).toEqual({ generated: "inferred" });
  await host.turn(thread, host.bash("true"), byHand("touch again"));
  expect(await verdicts()).toEqual({ again: "inferred" });
  await host.turn(thread, byHand("touch mine"));
  expect(await verdicts()).toEqual({ mine: expect.stringContaining("ran no command") });
});

test("a pull that the agent did not run is not attributed to it, even during its command", async () => {
  const { host, thread, verdicts } = project();
  const upstream = (file: string) => host.sh(`cd ../upstream; echo new > ${file}; git commit -qam New`);
  host.sh("git clone -q . ../upstream");
  upstream("a");
  await host.turn(thread, { ...host.bash("make"), run: () => host.sh("touch built; git pull -q ../upstream main") });
  expect(await verdicts()).toEqual({ a: expect.stringContaining("the agent did not run"), built: "inferred" });
  upstream("b");
  await host.turn(thread, host.bash("git pull -q ../upstream main; echo x >> a"));
  expect(await verdicts()).toEqual({ a: "inferred", b: "inferred" });
});

test("a save in Tau's terminal is attributed to the user, even during a command or if the agent edits the file later", async () => {
  const { host, thread, verdicts } = project();
  const save = async () => {
    await host.tell({ type: "terminal-used", cwd: host.root, tag: "none/", at: Date.now(), isNew: false });
    host.sh("echo mine | tee -a a b");
    await sleep(2500);
  };
  await host.turn(thread, { ...host.bash("make"), run: save }, host.edit("b", "agent"), host.edit("c", "agent"));
  const users = expect.stringContaining("Tau's terminal");
  expect(await verdicts()).toEqual({ a: users, b: users, c: "certain" });
});

test("time spent waiting for an approval does not count as a command's running time", () => {
  const watch = new TurnWatch([], new Set());
  watch.sawStatus(true, 1100);
  watch.sawStatus(false, 9000);
  const { spans: commands } = watch.withProcesses([{ from: 1000, to: 10_000 }]);
  const sightings = [5000, 9100].map((at) => ({ path: String(at), at }));
  const origins = attribute(sightings, { commands, edits: new Map(), terminal: [], checkedOut: new Set() });
  expect(Object.fromEntries(origins)).toEqual({ 5000: "between", 9100: "inferred" });
});

test("a rewind unstages the turn's work, keeps what was staged before, and its undo stages it again", async () => {
  const { host, thread, rewind, undo } = project();
  host.sh("echo staged | tee -a b c; git add b c; echo unstaged >> b");
  const state = () => host.sh("git status --porcelain; git diff --cached; git diff");
  const before = state();
  await host.turn(
    thread,
    host.bash("git mv a moved; echo x >> moved; echo x >> b; git add b; echo y >> b; echo x >> c"),
  );
  const after = state();
  await rewind();
  expect(state()).toBe(before);
  await undo();
  expect(state()).toBe(after);
});

test("a held index lock makes a rewind that must unstage fail without changing anything", async () => {
  const { host, thread, rewind } = project();
  await host.turn(thread, host.bash("git mv a moved"));
  host.sh("touch .git/index.lock");
  const before = [host.listing(), host.transcript(thread)];
  await expect(rewind()).rejects.toThrow("Another Git process has locked");
  expect([host.listing(), host.transcript(thread)]).toEqual(before);
  expect([await host.ask(recovery, "list", {}), host.storedJobs]).toEqual([[], 0]);
});

test("an undo that conflicts names the file, and can keep it", async () => {
  const { host, thread, rewind, undo } = project();
  await host.turn(thread, host.bash("sed -i s/1/agent/ a b"));
  await rewind();
  host.sh("sed -i s/1/mine/ a");
  expect((await host.ask(rewinding, "preview-undo", { thread })).files).toEqual([
    { path: "a", effect: "conflict" },
    { path: "b", effect: "revert" },
  ]);
  await expect(undo()).rejects.toThrow('conflict in "a"');
  await undo("a");
  expect(host.sh("head -qn1 a b")).toBe("mine\nagent\n");
});

test("permanently deleting a thread removes its checkpoints and saved copies, and keeps those of other threads", async () => {
  const { host, thread, rewind } = project();
  const other = host.addThread();
  await host.turn(other, host.bash("echo other >> b"));
  await host.turn(thread, host.bash("echo zqsecret > written"));
  await rewind();
  const objects = () =>
    host.sh("git --git-dir=$(echo checkpoints/stores/*) cat-file --batch-all-objects --batch", host.state);
  expect(objects()).toContain("zqsecret");
  await host.tell({ type: "thread-deleted", thread });
  const records = () => readdirSync(join(host.state, "checkpoints/threads")).filter((name) => name !== "alive");
  await expect.poll(records, { timeout: 30_000 }).toEqual([`${other}.json`]);
  expect(objects()).not.toContain("zqsecret");
  expect(await host.ask(recovery, "list", {})).toEqual([]);
  expect((await host.ask(rewinding, "preview", { thread: other })).files).toMatchObject([
    { path: "b", effect: "revert" },
  ]);
});
