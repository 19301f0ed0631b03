// Whatever Tau starts carries a tag in its environment, which its own children inherit. That finds a process again
// after it has left its parent, its group and its session. Tags nest like paths: state folder, host, worker, turn.
import { spawn } from "node:child_process";
import { AS_NODE } from "./own-node.ts";
import { groupRecordsVariable } from "./process-groups.ts";
import { parentsFirst, type ProcessInfo, readProcessTable, TAG_VARIABLE, taggedIn } from "./process-table.ts";
import { killTree, ON_WINDOWS } from "./process-trees.ts";

export { TAG_VARIABLE };
const MAX_SWEEPS = 20;

/**
 * Kills every process whose tag starts with `tag`, and then those that they started in the meantime. Windows shows no
 * process's environment, so there it kills the tree of `root`, the living process that was given the tag. `choose`
 * picks the ids to kill, if some are to be spared.
 */
export function killTagged(
  tag: string,
  root?: number,
  choose = (found: ProcessInfo[]): number[] => found.map(({ pid }) => pid),
): void {
  if (!tag.endsWith("/")) throw new Error(`${JSON.stringify(tag)} is not a process tag.`);
  if (ON_WINDOWS) return root === undefined ? undefined : killTree(root);
  const killed = new Set([process.pid]);
  for (let sweep = 0; sweep < MAX_SWEEPS; sweep++) {
    const found = choose(parentsFirst(taggedIn(readProcessTable(), tag))).filter((pid) => !killed.has(pid));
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
    env: { ...process.env, ...AS_NODE, ...groupRecordsVariable(), [TAG_VARIABLE]: undefined },
  });
  reaper.unref();
}
