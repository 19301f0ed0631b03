// Which shell runs a user's own commands.
import { inPowerShell, SCRIPTS, systemProgram, WINDOWS_POWERSHELL } from "./windows.ts";

type Environment = Readonly<Record<string, string | undefined>>;

/** The command is an argument, since typing it would trigger tab completion or feed its lines to a program. */
const RUN_THEN_PROMPT = `trap : INT; printf '$ %s\\n' "$1"; "$0" -c "$1" || printf '\\n[Ended with code %s]\\n' "$?"; exec "$0"`;
/** The command is passed in a variable, since PowerShell has its own rules for quotes on the command line. */
const RUN_IN_POWERSHELL = `Write-Host ('> ' + $env:TAU_SCRIPT); Invoke-Expression $env:TAU_SCRIPT`;

export interface ShellCommand {
  readonly argv: readonly [string, ...string[]];
  readonly env: Environment;
}

/** A terminal's shell, which first runs `run`. `pwsh` is the path of PowerShell 7, where that is installed. */
export function terminalCommand(
  platform: string,
  env: Environment,
  { run, pwsh }: { run?: string; pwsh?: string } = {},
): ShellCommand & { readonly shell: string } {
  if (platform === "win32") {
    // SHELL is not used, because Git Bash sets it to a path that only its own programs understand.
    const shell = pwsh ?? systemProgram(env, WINDOWS_POWERSHELL);
    if (run === undefined) return { shell, argv: [shell, "-NoLogo"], env };
    return {
      shell,
      argv: [shell, "-NoLogo", "-NoExit", "-Command", RUN_IN_POWERSHELL],
      env: { ...env, TAU_SCRIPT: run },
    };
  }
  const shell = env.SHELL || "/bin/sh";
  return { shell, argv: run === undefined ? [shell] : ["/bin/sh", "-c", RUN_THEN_PROMPT, shell, run], env };
}

/** Runs a script of several lines up to its first command that fails. */
export function scriptCommand(platform: string, env: Environment, script: string): ShellCommand {
  return platform === "win32"
    ? { argv: inPowerShell(env, SCRIPTS.untilFirstFailure), env: { ...env, TAU_SCRIPT: script } }
    : { argv: ["/bin/sh", "-ec", script.replaceAll("\r\n", "\n")], env };
}
