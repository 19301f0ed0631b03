// Real processes under the code for macOS. Its `ps` is Linux's here, without the environments that macOS would hide.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, expect, test, vi } from "vitest";

vi.mock("node:child_process", async (original) => {
  const real = await original<typeof import("node:child_process")>();
  if (process.platform === "darwin") return real;
  const { promisify } = await import("node:util");
  const ps = (_: string, args: string[]) => {
    const flags = args.includes("-E") ? "xwwe" : "xww";
    const printed = real.execFileSync("/bin/ps", [flags, "-o", args.at(-1)!], { encoding: "utf8", maxBuffer: 1 << 28 });
    return printed.replaceAll(/( \/bin\/(?:sh|sleep) .*?) \w+=.*/g, "$1");
  };
  const execFile = { [promisify.custom]: async (file: string, args: string[]) => ({ stdout: ps(file, args) }) };
  return { ...real, execFileSync: ps, execFile: Object.assign(() => {}, execFile) };
});
vi.resetModules();
const { platform } = process;
await import("node:child_process");
Object.defineProperty(process, "platform", { value: "darwin" });
const { inferTags, keepGroupRecordsIn, recordGroup } = await import("../../../actors/system/process-groups.ts");
const { findTagged, parentsFirst, parsePsTable, readProcessTable } =
  await import("../../../actors/system/process-table.ts");
const { killTagged } = await import("../../../actors/system/process-tags.ts");
const { spawnProgram } = await import("../../../actors/system/programs.ts");
const { RuntimeProcesses } = await import("../../../actors/system/runtime-processes.ts");

const root = mkdtempSync(join(tmpdir(), "tau-groups-"));
const records = join(root, "records/this-boot");
const TAG = `${crypto.randomUUID()}/`;
const startHost = (boot: string) => keepGroupRecordsIn(join(root, "records"), boot, TAG);
startHost("this boot");
const env = { HOME: root, PATH: "/bin", TAU_PROCESS_TAG: `${TAG}it/` };
const poll = <Value>(read: () => Value) => expect.poll(read, { timeout: 30_000 });
const started: number[] = [];
const members = (group: number) => readProcessTable().filter((row) => row.group === group);

afterEach(() => {
  for (const { pid } of started.splice(0).flatMap(members)) process.kill(pid, "SIGKILL");
});
afterAll(() => {
  Object.defineProperty(process, "platform", { value: platform });
  rmSync(root, { recursive: true });
});

test("what a shell that Tau started has left in the background is found, and its record ends with it", async () => {
  const shell = spawnProgram("/bin/sh", ["-c", "/bin/sleep 600 &"], { env, detached: true });
  started.push(shell.pid!);
  await once(shell, "exit");
  await poll(() => members(shell.pid!)).toMatchObject([{ hidesEnvironment: true, tag: `${TAG}it/` }]);
  killTagged(`${TAG}another/`);
  expect(findTagged([TAG]).flat()).toHaveLength(1);
  killTagged(TAG);
  await poll(() => members(shell.pid!)).toEqual([]);
  expect(readdirSync(records)).toEqual([]);
});

test("a shell that an agent's program started does not go on to its next command after that program crashes", async () => {
  const script = `console.log(require("child_process").spawn("/bin/sh", ["-c", "/bin/sleep 600; >next"], { detached: true }).pid + "")`;
  const agent = spawn(process.execPath, ["-e", script], { env, cwd: root, detached: true });
  const runtime = new RuntimeProcesses(env.TAU_PROCESS_TAG, agent.pid);
  const shell = Number(String(await once(agent.stdout, "data")));
  started.push(agent.pid!, shell);
  runtime.beginTurn({ thread: "thread", cwd: root });
  await poll(() => readdirSync(records)).toContain(String(shell));
  agent.kill("SIGKILL");
  await once(agent, "exit");
  runtime.endTurn(false);
  await poll(() => members(shell).map(({ hidesEnvironment }) => hidesEnvironment)).toEqual([true, true]);
  killTagged(TAG);
  await poll(() => members(shell)).toEqual([]);
  expect(existsSync(join(root, "next"))).toBe(false);
});

test("a record applies for the next host, but not after a reboot, whatever the clock says", async () => {
  const shell = spawn("/bin/sleep", ["600"], { env: {}, detached: true });
  started.push(shell.pid!);
  recordGroup(shell.pid, TAG);
  startHost("this boot");
  await poll(() => findTagged([TAG])).toEqual([[shell.pid]]);
  startHost("the next boot");
  expect(findTagged([TAG])).toEqual([[]]);
  expect(readdirSync(join(root, "records"))).toEqual(["the-next-boot"]);
  startHost("this boot");
});

const NOW = 1e12;
const SHOWN = "HOME=/home PATH=/bin";
function inferred(lines: string[], known: Record<number, number> = {}, onMac = true) {
  const seen = Object.entries(known).map(([id, ageMs]) => [Number(id), { tag: "own/", seenAt: NOW - ageMs }] as const);
  const { table, groups } = inferTags(parsePsTable(lines, NOW), new Map(seen), { pid: 5, ownTag: "own/", onMac });
  return { tagged: table.filter(({ tag }) => tag === "own/").map(({ pid }) => pid), groups: [...groups.keys()] };
}

test("a record does not apply to a later group with the same id", () => {
  const lines = ["20 1 20 Ss 1-02:03:04 /bin/zsh", "30 1 30 Ss 00:50 /bin/zsh", "41 1 40 S 00:50 /bin/sleep"];
  expect(inferred(lines, { 20: 93_784_000, 30: 60_000, 40: 60_000 })).toEqual({ tagged: [20], groups: [20] });
  expect(inferred(lines, { 20: 93_794_000 }).tagged).toEqual([]);
});

test("a terminal's jobs and a tagged program's shell are Tau's, but not a program that shows it has no tag", () => {
  const lines = [
    "20 1 20 Ss 00:09 /bin/zsh",
    "21 20 21 S 00:08 /usr/bin/vim",
    `22 20 22 Ss 00:08 Tau's window ${SHOWN}`,
    "23 22 22 S 00:08 /bin/sh",
    "31 1 30 S 00:08 /bin/sh -c while true; do node server.js; done",
    "32 31 30 S 00:08 node server.js TAU_PROCESS_TAG=own/",
  ];
  expect(inferred(lines, { 20: 0 })).toEqual({ tagged: [20, 21, 31, 32], groups: [20, 30, 21] });
  expect(inferred(lines, { 20: 0 }, false).groups).toEqual([20]);
});

test("the user's editor does not become Tau's when it runs a program with the variables of Tau's terminal", () => {
  const below = ["11 10 10 S 00:08 /bin/sh", "12 11 10 S 00:08 a language server TAU_PROCESS_TAG=own/"];
  expect(inferred([`10 1 10 S 09:00 the editor ${SHOWN}`, ...below])).toEqual({ tagged: [12], groups: [] });
  // On Linux, Chromium overwrites its environment with its title.
  expect(inferred(["10 1 10 S 09:00 the editor", ...below], {}, false)).toEqual({ tagged: [12], groups: [] });
});

test("the user's shell, the host's own group and another host's groups are never recorded", () => {
  const lines = [
    "3 1 3 Ss 09:00 /bin/zsh",
    "4 3 4 S 08:00 /bin/sh start-tau",
    "5 4 4 S 08:00 a host with a title",
    "6 5 4 S 00:01 node store-worker.js TAU_PROCESS_TAG=own/",
    "7 1 7 Ss 00:01 node pi-worker.js TAU_PROCESS_TAG=other/",
  ];
  expect(inferred(lines)).toEqual({ tagged: [6], groups: [] });
});

test("a shell is killed before its program, even if its id is higher", () => {
  const table = parsePsTable(["7 99990 99990 S 00:01 npm test", "99990 1 99990 Ss 00:01 /bin/sh"], NOW);
  expect(parentsFirst(table).map(({ pid }) => pid)).toEqual([99990, 7]);
});
