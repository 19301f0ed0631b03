// Extensions start Pi again either as `process.execPath` with `process.argv[1]`, or as `pi` from the PATH.
import { ChildProcess } from "node:child_process";
import { fileURLToPath } from "node:url";
import { AS_NODE } from "../../system/own-node.ts";
import { findProgram } from "../../system/programs.ts";

/** What `spawn` and `execFile` hand to a new process. `args` starts with the program's own name. */
interface Spawning {
  file: string;
  args: string[];
  envPairs?: string[];
}

/** Makes both ways start the `pi` command that comes with Tau. A `pi` on the PATH is the user's own, and wins. */
export function letExtensionsStartPi(): void {
  const cli = fileURLToPath(new URL("bundle/cli.js", import.meta.resolve("@earendil-works/pi-coding-agent")));
  process.argv[1] = cli;

  const prototype = ChildProcess.prototype as ChildProcess & { spawn: (this: ChildProcess, how: Spawning) => number };
  const { spawn } = prototype;
  prototype.spawn = function (how) {
    if (how.file === "pi" && !findProgram("pi", process.env)) {
      how.file = process.execPath;
      how.args.splice(0, 1, process.execPath, cli);
    }
    // In the desktop app, the executable would otherwise open a window.
    if (how.file === process.execPath) how.envPairs?.push(...Object.entries(AS_NODE).map((pair) => pair.join("=")));
    return spawn.call(this, how);
  };
}
