import { execFile, spawn } from "node:child_process";
import { delimiter } from "node:path";
import { inPowerShell, SCRIPTS, withRegistryPath } from "../../machines/system/windows.ts";
import { onChildEnd } from "./child-end.ts";
import { recordGroup } from "./process-groups.ts";
import { TAG_VARIABLE } from "./process-table.ts";
import { ON_WINDOWS } from "./process-trees.ts";

const DEADLINE_MS = 10_000;
const MAX_OUTPUT_LENGTH = 16 * 1024 * 1024;
const MARK = "__TAU_ENVIRONMENT__";
/** One quoted word for sh, which bash, zsh, fish and nushell all pass on unchanged. */
const COMMAND = `/bin/sh -c 'printf ${MARK}; /usr/bin/env -0; printf ${MARK}'`;
/** These describe the shell that was asked, not the user's set-up. */
const SHELL_OWN = new Set(["_", "PWD", "OLDPWD", "SHLVL"]);

function merge(own: NodeJS.ProcessEnv, listing: string): NodeJS.ProcessEnv {
  const env = { ...own };
  for (const pair of listing.split("\0")) {
    const name = pair.slice(0, pair.indexOf("="));
    if (name && !SHELL_OWN.has(name)) env[name] = pair.slice(name.length + 1);
  }
  // A login shell may reset PATH; what the host was started with stays reachable behind it.
  const folders = [env.PATH, own.PATH].flatMap((path) => path?.split(delimiter) ?? []).filter(Boolean);
  return { ...env, PATH: [...new Set(folders)].join(delimiter) };
}

interface LoginEnvironment {
  readonly env: NodeJS.ProcessEnv;
  readonly problem?: string;
}

/** Windows has no login shell. A program gets its PATH from the registry when the user logs on. */
function fromRegistry(own: NodeJS.ProcessEnv, timeout: number): Promise<LoginEnvironment> {
  const [file, ...args] = inPowerShell(own, SCRIPTS.registryPath);
  return new Promise((resolve) =>
    execFile(file, args, { env: own, timeout, windowsHide: true }, (error, path) =>
      resolve({
        env: withRegistryPath(own, error ? "" : path),
        problem: error ? "PowerShell could not read the PATH from the registry" : undefined,
      }),
    ).stdin?.end(),
  );
}

/** The environment of the user's login shell. Where the shell fails or takes too long it is `own`, with the reason. */
export function loginEnvironment(own: NodeJS.ProcessEnv, deadlineMs = DEADLINE_MS): Promise<LoginEnvironment> {
  if (ON_WINDOWS) return fromRegistry(own, deadlineMs);
  const shell = own.SHELL || "/bin/sh";
  // Detached: an interactive shell would otherwise take over the host's terminal.
  const child = spawn(shell, ["-l", "-i", "-c", COMMAND], {
    env: own,
    cwd: own.HOME,
    stdio: ["ignore", "pipe", "ignore"],
    detached: true,
  });
  child.once("exit", recordGroup(child.pid, own[TAG_VARIABLE]));

  return new Promise((resolve) => {
    const finish = (env: NodeJS.ProcessEnv, problem?: string): void => {
      clearTimeout(deadline);
      child.stdout.destroy();
      if (problem) child.kill("SIGKILL");
      resolve({ env, problem: problem && `${shell} ${problem}` });
    };
    const deadline = setTimeout(() => finish(own, `did not start within ${deadlineMs / 1000} s`), deadlineMs);
    let output = "";
    // The end mark counts, not the end of the output: something that the shell started may keep the pipe open.
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      output += text;
      const [, listing, rest] = output.split(MARK);
      if (rest !== undefined) finish(merge(own, listing ?? ""));
      else if (listing === undefined) output = output.slice(-MARK.length);
      else if (output.length > MAX_OUTPUT_LENGTH) finish(own, "printed too much");
    });
    child.on("error", (error) => finish(own, `did not start: ${error.message}`));
    onChildEnd(child, () => finish(own, "ended without printing its environment"));
  });
}
