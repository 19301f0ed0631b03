// Whatever Tau starts carries a tag in its environment, which its own children inherit. That finds a process again
// after it has left its parent, its group and its session. Tags nest like paths: state folder, host, worker, turn.
import { execFileSync, spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { AS_NODE } from "./own-node.ts";
import { killTree, ON_WINDOWS } from "./process-trees.ts";

/** The environment variable by which Tau recognizes the processes that it started. */
export const TAG_VARIABLE = "TAU_PROCESS_TAG";
const MAX_SWEEPS = 20;

interface Process {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  readonly tagged: boolean;
}

function processesOnLinux(needle: string): Process[] {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const tagged = readFileSync(`/proc/${pid}/environ`).includes(needle);
        const [, parent, group] = readFileSync(`/proc/${pid}/stat`, "utf8")
          .replace(/^.*\) /s, "")
          .split(" ");
        return { pid: Number(pid), parent: Number(parent), group: Number(group), tagged };
      } catch {
        // Another user's, or it ended meanwhile.
        return [];
      }
    });
}

function processesOnMac(needle: string): Process[] {
  const table = execFileSync("/bin/ps", ["-xwwE", "-o", "pid=,ppid=,pgid=,command="], {
    encoding: "utf8",
    env: {},
    maxBuffer: 1 << 28,
  });
  return table.split("\n").flatMap((line) => {
    const [, pid, parent, group] = /^ *(\d+) +(\d+) +(\d+) /.exec(line) ?? [];
    return pid ? { pid: Number(pid), parent: Number(parent), group: Number(group), tagged: line.includes(needle) } : [];
  });
}

/** A program can lose its tag, as by setting its title. It is still found by its tagged parent or process group. */
function withDescendants(processes: readonly Process[]): number[] {
  const found = new Set(processes.filter(({ tagged }) => tagged).map(({ pid }) => pid));
  for (let size = 0; found.size > size;) {
    size = found.size;
    for (const { pid, parent, group } of processes) if (found.has(parent) || found.has(group)) found.add(pid);
  }
  return [...found];
}

/**
 * Kills every process whose tag starts with `tag`, and then those that they started in the meantime. Windows shows no
 * process's environment, so there it kills the tree of `root`, the living process that was given the tag.
 */
export function killTagged(tag: string, root?: number): void {
  if (!tag.endsWith("/")) throw new Error(`${JSON.stringify(tag)} is not a process tag.`);
  if (ON_WINDOWS) return root === undefined ? undefined : killTree(root);
  const find = process.platform === "darwin" ? processesOnMac : processesOnLinux;
  const killed = new Set([process.pid]);
  for (let sweep = 0; sweep < MAX_SWEEPS; sweep++) {
    const found = withDescendants(find(`${TAG_VARIABLE}=${tag}`)).filter((pid) => !killed.has(pid));
    if (found.length === 0) return;
    for (const pid of found) {
      killed.add(pid);
      try {
        process.kill(pid, "SIGKILL");
      } catch {
        // It has ended already.
      }
    }
  }
}

/**
 * Leaves a shell waiting on a pipe from this process. However this process ends, the pipe closes, and the shell runs
 * `script` to kill what carries the tag. A waiting shell costs no memory to speak of, where a Node process would.
 */
export function startReaper(script: string, tag: string): void {
  // There, each worker ends its own tree when its link closes, and Node's job object ends the host's other children.
  if (ON_WINDOWS) return;
  const reaper = spawn("/bin/sh", ["-c", 'read -r _; exec "$@"', "tau-reaper", process.execPath, script, tag], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    // The reaper has no tag, so that killing this process by its tag does not kill the reaper too.
    env: { ...process.env, ...AS_NODE, [TAG_VARIABLE]: undefined },
  });
  reaper.unref();
}
