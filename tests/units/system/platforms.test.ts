import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
import { resolveFolder } from "../../../actors/system/folders.ts";
import { realPathOf } from "../../../actors/system/named-files.ts";
import { birthOf } from "../../../actors/system/process-birth.ts";
import { findProgram } from "../../../actors/system/programs.ts";
import { runProgram } from "../../../actors/system/run-process.ts";
import { carriedEnvironment } from "../../../machines/service/definition.ts";
import { awakeCommand } from "../../../machines/service/keep-awake.ts";
import { launchd } from "../../../machines/service/launchd.ts";
import { systemd } from "../../../machines/service/systemd.ts";
import { taskScheduler } from "../../../machines/service/task-scheduler.ts";
import { scriptCommand, terminalCommand } from "../../../machines/system/shells.ts";
import { isWithinOnWindows, SCRIPTS, treeKillCommand, withRegistryPath } from "../../../machines/system/windows.ts";
import { scratchFolder } from "../../support/scratch.ts";

const place = { stateFolder: "/s", digest: "0123abcd", isDefaultFolder: true, home: "/h", uid: 501, env: {} };
const definition = { runner: "/node", cli: "/tau.js", env: {} };

test("on Windows the registry's PATH comes first, under one variable name, and lists each folder once", () => {
  const own = { Path: "c:\\windows\\;C:\\Own;", TEMP: "T" };
  expect(withRegistryPath(own, "C:\\Windows;;C:\\New\r\n")).toEqual({ TEMP: "T", PATH: "C:\\Windows;C:\\New;C:\\Own" });
  expect(withRegistryPath(own, "").PATH).toBe("c:\\windows\\;C:\\Own");
});

test.for([
  ["C:\\Repo\\src", "c:/repo", true],
  ["C:\\Repo", "C:\\Repo\\", true],
  ["C:\\Repo", "C:\\", true],
  ["C:\\Repository", "C:\\Repo", false],
  ["D:\\Repo", "C:\\Repo", false],
] as const)("on Windows, %s is inside %s: %s", ([path, folder, within]) => {
  expect(isWithinOnWindows(path, folder)).toBe(within);
});

test("Windows system programs are started by their full path, and the terminal's shell is PowerShell", () => {
  const env = { SYSTEMROOT: "D:\\Win", SHELL: "/usr/bin/bash" };
  const builtIn = "D:\\Win\\System32\\WindowsPowerShell\\v1.0\\powershell.exe";
  expect(treeKillCommand(env, 7)).toEqual(["D:\\Win\\System32\\taskkill.exe", "/PID", "7", "/T", "/F"]);
  expect(terminalCommand("win32", env).argv).toEqual([builtIn, "-NoLogo"]);
  expect(terminalCommand("win32", env, { pwsh: "C:\\pwsh.exe" }).shell).toBe("C:\\pwsh.exe");
  expect(terminalCommand("darwin", env).argv).toEqual(["/usr/bin/bash"]);
  expect(["win32", "darwin", "linux"].map((platform) => awakeCommand(platform, env)[0])).toEqual([
    builtIn,
    "/usr/bin/caffeinate",
    "systemd-inhibit",
  ]);
});

test("PowerShell's command line contains no double quote or line break, which it would misread", () => {
  const text = 'echo "a"\necho b';
  const words = [
    ...scriptCommand("win32", {}, text).argv,
    ...terminalCommand("win32", {}, { run: text }).argv,
    SCRIPTS.registryPath,
    SCRIPTS.stayAwake,
    SCRIPTS.birthOf(1),
  ];
  expect(words.join()).not.toMatch(/["\n]/);
});

test("a service gets the variables that the host reads, but no API key", () => {
  const env = {
    PATH: "/bin",
    TAU_OFFLINE: "1",
    TAU_PROCESS_TAG: "a/",
    TAU_RELEASE_SIGNING_KEY: "k",
    OPENAI_API_KEY: "k",
  };
  expect(carriedEnvironment({ env, stateFolder: "/s" })).toEqual({
    PATH: "/bin",
    TAU_OFFLINE: "1",
    TAU_USER_DATA: "/s",
  });
});

test("a path that a service manager would misread is refused", () => {
  for (const manager of [systemd, launchd, taskScheduler])
    expect(() => manager(place).files({ ...definition, cli: "/a\nExecStartPost=/b" })).toThrow("control character");
  const odd = { ...place, stateFolder: "C:\\%temp%\\s", env: { TEMP: "T" } };
  expect(() => taskScheduler(odd).files(definition)).toThrow("would read %temp%");
});

test("each state folder has a service of its own", () => {
  const paths = (isDefaultFolder: boolean) =>
    [systemd, launchd].map((manager) => manager({ ...place, isDefaultFolder }).files()[0].path);
  expect(paths(true)).toEqual(["/h/.config/systemd/user/tau.service", "/h/Library/LaunchAgents/tau.host.plist"]);
  expect(paths(false).every((path) => path.includes("0123abcd"))).toBe(true);
});

test("a program is never found relative to the current folder", () => {
  const bin = join(scratchFolder(), "bin");
  mkdirSync(bin);
  writeFileSync(join(bin, "agent"), "");
  chmodSync(join(bin, "agent"), 0o755);
  const near = relative(".", bin);
  expect(findProgram("agent", { PATH: near })).toBeUndefined();
  expect(findProgram(join(near, "agent"), { PATH: bin })).toBeUndefined();
  expect(findProgram("agent", { PATH: `${near}:${bin}` })).toBe(join(bin, "agent"));
});

test("a program that exceeds its deadline is killed with its child processes", async () => {
  const { failure, stdout } = await runProgram(["sh", "-c", "sleep 600 & echo $!; wait"], { deadlineMs: 400 });
  expect(failure).toBe("deadline");
  await expect.poll(() => (stdout ? birthOf(Number(stdout)) : undefined), { timeout: 30_000 }).toBeUndefined();
});

test("a folder is named as the system spells it, whatever letter case was typed", () => {
  const typed = join(scratchFolder(), "shop");
  mkdirSync(typed);
  // Linux has no file system whose `realpath` corrects the case, as those of macOS and Windows do.
  const native = vi.spyOn(realpathSync, "native").mockReturnValue("/Users/Ada/Shop");
  onTestFinished(() => native.mockRestore());
  expect([resolveFolder(typed), realPathOf(join(typed, "new.txt"))]).toEqual([
    "/Users/Ada/Shop",
    "/Users/Ada/Shop/new.txt",
  ]);
});

test("on Windows, each program that a worker starts gets a hidden console unless it is detached", () => {
  const script = `
    import { spawn, spawnSync } from "node:child_process";
    import { beforeEachSpawn, hideChildConsoles } from "${inRoot("actors/system/spawn-hook.ts")}";
    beforeEachSpawn(({ windowsHide }) => console.log(windowsHide));
    spawnSync("true");
    hideChildConsoles("win32");
    spawnSync("true");
    spawn("true");
    spawn("true", { detached: true });`;
  const printed = execFileSync(process.execPath, ["--input-type=module", "-e", script], {
    encoding: "utf8",
    env: { PATH: "/usr/bin:/bin" },
  });
  expect(printed).toBe("false\ntrue\ntrue\nfalse\n");
});
