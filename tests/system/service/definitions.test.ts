// Each manager's files, read back by a real parser of their format. Windows' scripts run in PowerShell 7 for Linux.
import { spawnSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import type { Manager, ServiceDefinition } from "../../../machines/service/definition.ts";
import { launchd } from "../../../machines/service/launchd.ts";
import { systemd } from "../../../machines/service/systemd.ts";
import { taskScheduler } from "../../../machines/service/task-scheduler.ts";
import { scriptCommand, terminalCommand } from "../../../machines/system/shells.ts";
import { inPowerShell, SCRIPTS } from "../../../machines/system/windows.ts";
import { powerShell, program } from "../../support/programs.ts";
import { readUnit } from "../../support/systemd.ts";

const root = mkdtempSync(join(tmpdir(), "tau-"));
afterAll(() => rmSync(root, { recursive: true }));
const ODD = `it's "my" ‘own’ 100%h %% $HOME \${USER} \`x\` <a&b>; é日本`;
const place = { stateFolder: root, digest: "0123abcd", isDefaultFolder: false, home: root, uid: 501, env: {} };

/** Its runner notes how it was called. */
function definitionIn(name: string): ServiceDefinition {
  const runner = join(root, name, "node");
  mkdirSync(dirname(runner), { recursive: true });
  writeFileSync(runner, `#!/bin/sh\nprintf '%s\\n' "$TAU_USER_DATA" "$@" > "${root}/called"\n`);
  chmodSync(runner, 0o755);
  return { runner, cli: `/${ODD}\\/tau.js`, env: { TAU_USER_DATA: `/${ODD}\\` } };
}

function expectCalledAs({ cli, env }: ServiceDefinition): void {
  expect(readFileSync(join(root, "called"), "utf8")).toBe(`${env.TAU_USER_DATA}\n${cli}\nhost\n--service\n`);
  rmSync(join(root, "called"));
}

function written(manager: Manager, definition: ServiceDefinition): string[] {
  return manager.files(definition).map(({ path, text, encoding }) => {
    const file = join(root, path.split(/[/\\]/).at(-1)!);
    if (text) writeFileSync(file, Buffer.from(text, encoding));
    return file;
  });
}

function python(script: string, file: string) {
  const { stdout, stderr } = spawnSync(program("python3"), ["-c", `import json, sys\n${script}`, file], {
    encoding: "utf8",
  });
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

function pwsh([, ...args]: readonly string[], env: object = {}) {
  const quiet = { POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off", NO_COLOR: "1" };
  const all = { HOME: root, TMPDIR: root, PATH: "/usr/bin:/bin", LANG: "C.UTF-8", ...quiet, ...env };
  return spawnSync(powerShell(), args, { env: all, encoding: "utf8", input: "" });
}

test.for(["plain", "100%h of it", ODD])(
  "systemd accepts the units for a Node in %s, and runs the intended command",
  (name) => {
    const base = definitionIn(name);
    const display = { number: 201, xvfb: base.runner, cookieFile: `/${ODD}/cookie`, window: [base.runner, ODD] };
    const definition = { ...base, env: { ...base.env, ELECTRON_RUN_AS_NODE: "1" }, display };
    const [host, xvfb, window] = written(systemd(place), definition).map((file) => readUnit(file, root));
    spawnSync(host!.argv[0]!, host!.argv.slice(1), { env: host!.env });
    expectCalledAs(definition);
    expect(host).toMatchObject({
      env: { DISPLAY: ":201", XAUTHORITY: display.cookieFile },
      needs: ["tau-0123abcd-display.service"],
    });
    expect(xvfb!.argv.join(" ")).toContain(`:201 -auth ${display.cookieFile} -screen 0 1920x1080x24 -nolisten tcp`);
    expect(window!.argv.slice(-2)).toEqual([ODD, "--ozone-platform=x11"]);
    expect(window!.needs.toSorted()).toEqual(["tau-0123abcd-display.service", "tau-0123abcd.service"]);
    expect(window!.env).not.toHaveProperty("ELECTRON_RUN_AS_NODE");
    expect(window!.unset).toContain("WAYLAND_DISPLAY");
  },
);

test("the LaunchAgent is a property list that contains each path unchanged", () => {
  const definition = definitionIn(ODD);
  const [file] = written(launchd(place), definition);
  expect(python("import plistlib; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))", file!)).toMatchObject({
    Label: "tau.host.0123abcd",
    ProgramArguments: [definition.runner, definition.cli, "host", "--service"],
    EnvironmentVariables: definition.env,
    KeepAlive: { SuccessfulExit: false },
  });
});

test("the Windows task is UTF-16 XML, and its script starts the host with its variables", () => {
  const definition = definitionIn(ODD.replaceAll('"', ""));
  const stateFolder = "C:\\Users\\Zoë & O'Neil\\100% $x";
  const env = { USERDOMAIN: "R&D", USERNAME: "Zoë", SystemRoot: "D:\\Win" };
  const [xml, script] = written(taskScheduler({ ...place, stateFolder, env }), definition);
  const leaves = "print(json.dumps({e.tag.split('}')[1]: e.text for e in tree.parse(sys.argv[1]).iter()}))";
  expect(python(`import xml.etree.ElementTree as tree; ${leaves}`, xml!)).toMatchObject({
    UserId: "R&D\\Zoë",
    Command: "D:\\Win\\System32\\conhost.exe",
    Arguments: expect.stringContaining(`-File "${stateFolder}\\service.ps1"`),
    ExecutionTimeLimit: "PT0S",
  });
  expect(pwsh(["", "-NoProfile", "-File", script!])).toMatchObject({ status: 0, stderr: "" });
  expectCalledAs(definition);
});

test("the Windows script starts a host that was killed again, but not while Tau's installer runs", () => {
  const [runner, installer, events] = ["killed-once", "Tau-9.0.0-x64", "events"].map((name) => join(root, name)) as [
    string,
    string,
    string,
  ];
  copyFileSync("/bin/sh", installer);
  const install = `"${installer}" -c 'sleep 3; echo installed >>"${events}"; exec /bin/true' >/dev/null 2>&1 &`;
  const host = `#!/bin/sh\necho host >>"${events}"\n[ $(wc -l <"${events}") -gt 1 ] && exit 0\n${install}\nexit 1\n`;
  writeFileSync(runner, host, { mode: 0o755 });
  const [, script] = written(taskScheduler(place), { runner, cli: "tau.js", env: {} });
  expect(pwsh(["", "-NoProfile", "-File", script!])).toMatchObject({ status: 0, stderr: "" });
  expect(readFileSync(events, "utf8")).toBe("host\ninstalled\nhost\n");
});

test("in PowerShell, a set-up script ends at its first failure, and a terminal runs its command unchanged", () => {
  const script = `$word = 'é "x"'\r\nif ($word) {\r\n  Write-Output $word\r\n}\r\nsh -c 'exit 3'\r\nWrite-Output after`;
  const setUp = scriptCommand("win32", {}, script);
  expect(pwsh(setUp.argv, setUp.env)).toMatchObject({ status: 3, stdout: 'é "x"\n' });
  const terminal = terminalCommand("win32", {}, { run: `Write-Output 'a "b"'; exit 4` });
  expect(pwsh(terminal.argv, terminal.env).stdout).toMatch(/> Write-Output 'a "b"'; exit 4\n.*a "b"\n/);
});

test("PowerShell accepts the other scripts, as far as that can be checked on Linux", () => {
  const script = [SCRIPTS.registryPath, SCRIPTS.birthOf(2 ** 30), SCRIPTS.birthOf(process.pid), SCRIPTS.stayAwake];
  const { stdout, stderr } = pwsh(inPowerShell({}, script.join("; ")));
  expect(stdout).toMatch(/^;\n\d{18}\n$/);
  // It has compiled, and got as far as the call.
  expect(stderr).toContain('Exception calling "SetThreadExecutionState"');
});
