// What Tau does differently on Windows, as functions that any system can test.
type Environment = Readonly<Record<string, string | undefined>>;

export const WINDOWS_POWERSHELL = "WindowsPowerShell\\v1.0\\powershell.exe";

/** Windows ignores the case of a variable's name, but a copy of `process.env` does not. */
export function variableIn(env: Environment, name: string): string | undefined {
  return Object.entries(env).find(([key]) => key.toUpperCase() === name.toUpperCase())?.[1];
}

/** Returns the full path, since Windows would look for a bare name in the current folder first. */
export function systemProgram(env: Environment, name: string): string {
  return `${variableIn(env, "SystemRoot") ?? "C:\\Windows"}\\System32\\${name}`;
}

/** PowerShell takes typographic single quotes for plain ones. */
export const powerShellText = (text: string): string => `'${text.replaceAll(/['\u2018-\u201B]/g, "$&$&")}'`;

/** The command line that runs one of the scripts below in the PowerShell that every Windows has. */
export function inPowerShell(env: Environment, script: string): [string, ...string[]] {
  // The default policy would refuse npm's own `npm.ps1`.
  const flags = ["-NoLogo", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command"];
  return [systemProgram(env, WINDOWS_POWERSHELL), ...flags, script];
}

const UTF8_OUTPUT = "[Console]::OutputEncoding = New-Object Text.UTF8Encoding";

export const SCRIPTS = {
  /** Prints the PATH that a new logon would get, with its variables expanded. */
  registryPath: `${UTF8_OUTPUT}; ('Machine', 'User' | ForEach-Object { [Environment]::GetEnvironmentVariable('Path', $_) }) -join ';'`,
  /** Holds ES_CONTINUOUS | ES_SYSTEM_REQUIRED until its input ends. */
  stayAwake: [
    "$ErrorActionPreference = 'Stop'",
    "$import = '[DllImport({0}kernel32.dll{0})] public static extern uint SetThreadExecutionState(uint flags);' -f [char]34",
    "$power = Add-Type -MemberDefinition $import -Name Power -Namespace Tau -PassThru",
    "[void]$power::SetThreadExecutionState([uint32]2147483649)",
    "[void][Console]::In.ReadToEnd()",
  ].join("; "),
  /** Runs TAU_SCRIPT as `sh -e` would. By itself, PowerShell goes on after a program that fails. */
  untilFirstFailure: [
    UTF8_OUTPUT,
    "$ErrorActionPreference = 'Stop'",
    "foreach ($tauStep in [ScriptBlock]::Create($env:TAU_SCRIPT).Ast.EndBlock.Statements) { Invoke-Expression $tauStep.Extent.Text; if ($LASTEXITCODE) { exit $LASTEXITCODE } }",
  ].join("; "),
  /** Prints when a process started, or nothing if it has ended. */
  birthOf: (pid: number): string =>
    `Get-Process -Id ${pid} -ErrorAction Ignore | ForEach-Object { $_.StartTime.ToFileTimeUtc() }`,
};

/** Returns `own` with a merged PATH. The registry's comes first, since it has programs installed since the logon. */
export function withRegistryPath(own: Environment, registered: string): Record<string, string | undefined> {
  const folders = `${registered.trim()};${variableIn(own, "PATH") ?? ""}`.split(";").filter(Boolean);
  const byPlace = Map.groupBy(folders, (folder) => folder.toLowerCase().replace(/\\+$/, ""));
  const others = Object.entries(own).filter(([name]) => name.toUpperCase() !== "PATH");
  return { ...Object.fromEntries(others), PATH: [...byPlace.values()].map(([first]) => first).join(";") };
}

export function treeKillCommand(env: Environment, pid: number): [string, ...string[]] {
  return [systemProgram(env, "taskkill.exe"), "/PID", `${pid}`, "/T", "/F"];
}

/** Git spells a path with slashes, and a drive's letter comes in either case. */
export function isWithinOnWindows(path: string, folder: string): boolean {
  const spelled = (text: string): string => `${text}\\`.replaceAll(/[/\\]+/g, "\\").toLowerCase();
  return spelled(path).startsWith(spelled(folder));
}
