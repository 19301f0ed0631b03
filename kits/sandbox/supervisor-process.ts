import { fork } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "tau/kit";
import { findProgram } from "tau/kit/host";
import type { FromSupervisor, SandboxPlan, ToSupervisor } from "./messages.ts";
import { AS_NODE } from "./thread-folders.ts";

const STDERR_TAIL_LENGTH = 600;
const LINUX_PACKAGES = { bwrap: "bubblewrap", socat: "socat", rg: "ripgrep" };
/** The supervisor needs no other variable. Its proxy passes connections on to the user's own, if there is one. */
const NEEDED_VARIABLES = /^(PATH|HOME|TAU_PROCESS_TAG|(https?|no)_proxy)$/i;

export const programIn = (built: string, name: string): string => join(built, "kits", "sandbox", `${name}.program.cjs`);

/** Returns why this computer cannot have a sandbox at all, with the remedy. */
function missingIn(env: NodeJS.ProcessEnv): string | undefined {
  if (process.platform === "darwin") return undefined;
  if (process.platform !== "linux") return "It works on Linux and macOS only. On Windows, run Tau in WSL 2.";
  const missing = Object.entries(LINUX_PACKAGES).flatMap(([program, name]) => (findProgram(program, env) ? [] : name));
  if (missing.length === 0) return undefined;
  return `It needs ${new Intl.ListFormat("en").format(missing)}. On Debian or Ubuntu, run: sudo apt install ${missing.join(" ")}`;
}

function withRemedy(reason: string): string {
  if (!/namespace|uid map|setgroups|RTM_NEWADDR|Operation not permitted|Permission denied/i.test(reason)) return reason;
  return `${reason} This system does not let programs create user namespaces. On Ubuntu 24.04 and later, run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0. In a container, allow user namespaces in its settings.`;
}

export interface SupervisorOptions {
  readonly built: string;
  readonly env: NodeJS.ProcessEnv;
  /** Ends the supervisor, and with it the sandbox. */
  readonly signal: AbortSignal;
  readonly heard: (message: FromSupervisor, reply: (message: ToSupervisor) => void) => void;
}

/** Runs a supervisor until it ends. It rejects with the reason and its remedy, unless the signal has ended it. */
export async function runSupervisor(
  plan: SandboxPlan,
  { built, env, signal, heard }: SupervisorOptions,
): Promise<void> {
  const missing = missingIn(env);
  if (missing) throw new Error(missing);
  if (signal.aborted) return;
  // The library protects files in its working folder. It also keeps its sockets there, whose paths must be short.
  const folder = mkdtempSync("/tmp/tau-sandbox-");
  const needed = Object.entries(env).filter(([name]) => NEEDED_VARIABLES.test(name));
  const child = fork(programIn(built, "supervisor"), {
    cwd: folder,
    env: { ...Object.fromEntries(needed), ...AS_NODE, TMPDIR: folder },
    execArgv: ["--max-semi-space-size=2"],
    stdio: ["ignore", "ignore", "pipe", "ipc"],
    detached: true,
  });
  // Its group holds the library's own processes.
  const kill = (): void => {
    try {
      if (child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
    } catch {
      // They have all ended already.
    }
    // A host that is stopping does not wait for the exit.
    rmSync(folder, { recursive: true, force: true });
  };
  signal.addEventListener("abort", kill);
  // If it has ended, its exit is reported below.
  const send = (message: ToSupervisor): void => void child.send(message, () => {});
  let reason = "";
  let failure: string | undefined;
  child.stderr?.setEncoding("utf8").on("data", (text: string) => (reason = (reason + text).slice(-STDERR_TAIL_LENGTH)));
  child.on("message", (message: FromSupervisor) => {
    if (message.type === "failed") failure = message.reason;
    else if (!signal.aborted)
      Promise.try(heard, message, send).catch((error: unknown) => {
        failure = messageOf(error);
        kill();
      });
  });
  send({ type: "start", plan, folder });
  await new Promise((resolve, reject) => child.on("error", reject).on("exit", kill).on("close", resolve));
  signal.removeEventListener("abort", kill);
  if (!signal.aborted) throw new Error(withRemedy(failure ?? (reason.trim() || "Its supervisor was ended.")));
}
