// A task at logon, in the Task Scheduler's schema 1.2. A task can neither set variables nor restart a program that has
// crashed, so it runs a script that does both.
import { Refusal } from "../protocol/refusal.ts";
import { powerShellText, systemProgram, WINDOWS_POWERSHELL } from "../system/windows.ts";
import {
  hostCommand,
  type Manager,
  type Place,
  plain,
  type ServiceDefinition,
  type Step,
  xmlText,
} from "./definition.ts";

/** Without it, Windows PowerShell reads a script in the machine's old code page. */
const BOM = "\uFEFF";
const literal = (text: string): string => powerShellText(plain(text));

function launcher(definition: ServiceDefinition): string {
  return `${BOM}# \`tau service install\` writes this file anew.
${Object.entries(definition.env)
  .map(([name, value]) => `$env:${name} = ${literal(value)}`)
  .join("\n")}
for ($failures = 0; $failures -lt 10; $failures++) {
  $started = Get-Date
  # The pipe makes PowerShell wait for a program without a console, such as Electron.
  & ${hostCommand(definition).map(literal).join(" ")} | Out-Null
  if ($LASTEXITCODE -eq 0) { exit 0 }
  if (((Get-Date) - $started).TotalSeconds -gt 60) { $failures = 0 }
  Start-Sleep -Seconds 2
  # Tau's installer kills the host, and cannot replace the files of a running one.
  while (Get-Process -Name 'Tau-[0-9]*' -ErrorAction Ignore) { Start-Sleep -Seconds 1 }
}
exit 1
`;
}

function task({ env }: Place, script: string): string {
  const variable = script
    .split("%")
    .slice(1, -1)
    .find((name) => Object.keys(env).some((set) => set.toUpperCase() === name.toUpperCase()));
  if (variable)
    throw new Refusal(
      "invalid",
      `The Task Scheduler would read %${variable}% in ${script} as a variable. Give TAU_USER_DATA another folder.`,
    );
  const user = `<UserId>${xmlText(`${env.USERDOMAIN}\\${env.USERNAME}`)}</UserId>`;
  const powerShell = `"${systemProgram(env, WINDOWS_POWERSHELL)}" -NoProfile -NonInteractive -ExecutionPolicy Bypass`;
  // By default a task ends after three days, waits for mains power and runs below normal priority.
  return `${BOM}<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>Tau's host</Description></RegistrationInfo>
  <Triggers><LogonTrigger><Enabled>true</Enabled>${user}</LogonTrigger></Triggers>
  <Principals>
    <Principal id="User">${user}<LogonType>InteractiveToken</LogonType><RunLevel>LeastPrivilege</RunLevel></Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>5</Priority>
  </Settings>
  <Actions Context="User">
    <Exec>
      <Command>${xmlText(systemProgram(env, "conhost.exe"))}</Command>
      <Arguments>${xmlText(`--headless ${powerShell} -File "${script}"`)}</Arguments>
    </Exec>
  </Actions>
</Task>
`;
}

export function taskScheduler(place: Place): Manager {
  // All users' tasks share one list of names.
  const name = `Tau-${place.digest}`;
  const [xml, script] = [`${place.stateFolder}\\service.xml`, `${place.stateFolder}\\service.ps1`];
  const schtasks = (...args: string[]): Step => ({ argv: [systemProgram(place.env, "schtasks.exe"), ...args] });
  const [run, end] = [schtasks("/Run", "/TN", name), { ...schtasks("/End", "/TN", name), mayFail: true }];
  return {
    name: "Task Scheduler",
    probe: schtasks("/Query"),
    unreachable: "The Task Scheduler cannot be reached.",
    files: (definition) => [
      { path: xml, text: definition && task(place, script), encoding: "utf16le" },
      { path: script, text: definition && launcher(definition) },
    ],
    register: [schtasks("/Create", "/TN", name, "/XML", xml, "/F")],
    unregister: [{ ...schtasks("/Delete", "/TN", name, "/F"), mayFail: true }],
    forget: [],
    start: [run],
    stop: [end],
    restart: [end, run],
  };
}
