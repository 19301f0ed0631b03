import { setTimeout as sleep } from "node:timers/promises";
import { killTree, ProcessTag, Shell, spawnProgram } from "tau/kit/host";
import type { Launch } from "./machine.ts";

const FIRST_LOOK_MS = 25;
const LAST_LOOK_MS = 2000;
const POSIX_SHELL = /(^|\/)(ba|da|k|z)?sh$/;

export interface ServerProcess {
  readonly tag: string;
  terminate(): void;
  kill(): void;
}

interface ProcessListener {
  printed(text: string): void;
  exited(ending: { text: string; failed: boolean }): void;
}

export function signalAll(pids: readonly number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
    }
  }
}

function commandFor({ script, shell, env }: Launch, tag: string): ReturnType<typeof Shell.scriptCommand> {
  const tagged = { ...env, [ProcessTag.VARIABLE]: tag };
  if (process.platform === "win32") return Shell.scriptCommand(process.platform, tagged, script);
  // The trap makes the shell outlive its program. One that sets its title, as Puma does, is found only through the shell.
  const text = POSIX_SHELL.test(shell ?? "sh") ? `trap 'exit 143' TERM; ${script}` : script;
  return shell ? { argv: [shell, "-c", text], env: tagged } : Shell.scriptCommand(process.platform, tagged, text);
}

/** Every server's process starts here. */
export function spawnServer(cwd: string, launch: Launch, listener: ProcessListener): ServerProcess {
  const { env, wrapper } = launch;
  const tag = `${env[ProcessTag.VARIABLE] ?? ""}${crypto.randomUUID()}/`;
  const onWindows = process.platform === "win32";
  const command = commandFor(launch, tag);
  const [program, ...args] = wrapper === undefined ? command.argv : [wrapper, ...command.argv];
  // Its input stays open, since many development servers end when that does.
  const child = spawnProgram(program, args, { cwd, env: command.env, detached: !onWindows });
  for (const output of [child.stdout, child.stderr])
    output.setEncoding("utf8").on("data", (text: string) => listener.printed(text));
  const root = (): number | undefined => (child.exitCode === null && child.signalCode === null ? child.pid : undefined);
  const remaining = (): number[] => ProcessTag.find([tag]).flat();
  let isEnding = false;

  /** A command may put its server in the background, and a shell ends before the programs that it has started. */
  const reportOnceGone = async (code: number | null, signal: string | null): Promise<void> => {
    await sleep(FIRST_LOOK_MS);
    for (let pause = FIRST_LOOK_MS; (code === 0 || isEnding) && remaining().length > 0;)
      await sleep((pause = Math.min(pause * 1.5, LAST_LOOK_MS)));
    listener.exited({ text: code === 0 ? "Finished" : `Ended with ${signal ?? `code ${code}`}`, failed: code !== 0 });
  };
  child.on("exit", (code, signal) => void reportOnceGone(code, signal));
  child.on("error", ({ message }) => listener.exited({ text: `It could not be started: ${message}`, failed: true }));

  return {
    tag,
    terminate() {
      isEnding = true;
      const pid = root();
      if (!onWindows) signalAll(remaining(), "SIGTERM");
      else if (pid !== undefined) killTree(pid);
    },
    kill() {
      ProcessTag.kill(tag, root());
      child.kill("SIGKILL");
    },
  };
}
