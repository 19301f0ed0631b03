// Extensions start Pi again either as `process.execPath` with `process.argv[1]`, or as `pi` from the PATH.
import { ChildProcess } from "node:child_process";
import { parse } from "node:path";
import { fileURLToPath } from "node:url";
import { type AccessLevel, restricts } from "../../../machines/protocol/prompt.ts";
import { AS_NODE } from "../../system/own-node.ts";
import { findProgram } from "../../system/programs.ts";
import { pi } from "./sdk.ts";

const READING_TOOLS = ["read", "grep", "find", "ls"];
/** These start no agent, and refuse an agent's options. */
const SUBCOMMANDS = ["install", "remove", "uninstall", "update", "list", "config", "auth", "mcp"];

/** What `spawn` and `execFile` hand to a new process. `args` starts with the program's own name. */
interface Spawning {
  file: string;
  args: string[];
  envPairs?: string[];
}

/** Leaves Pi only the reading tools among those that its arguments give it. The last `--tools` wins. */
function withReadingTools(args: string[]): string[] {
  if (SUBCOMMANDS.includes(args[0] ?? "")) return args;
  const { noTools, noBuiltinTools, tools = noTools || noBuiltinTools ? [] : READING_TOOLS } = pi.parseArgs(args);
  const kept = READING_TOOLS.filter((name) => tools.includes(name));
  return args.toSpliced(args.includes("--") ? args.indexOf("--") : args.length, 0, "--tools", kept.join());
}

/** Makes both ways start the `pi` command that comes with Tau. A `pi` on the PATH is the user's own, and wins. */
export function letExtensionsStartPi(access: () => AccessLevel | undefined): void {
  const cli = fileURLToPath(new URL("bundle/cli.js", import.meta.resolve("@earendil-works/pi-coding-agent")));
  process.argv[1] = cli;

  const prototype = ChildProcess.prototype as ChildProcess & { spawn: (this: ChildProcess, how: Spawning) => number };
  const { spawn } = prototype;
  prototype.spawn = function (how) {
    if (how.file === "pi" && !findProgram("pi", process.env)) {
      how.file = process.execPath;
      how.args.splice(0, 1, process.execPath, cli);
    }
    // The second Pi's calls pass no gate, and it cannot ask the user.
    const start = how.args[1] === cli ? 2 : parse(how.file).name === "pi" ? 1 : undefined;
    if (start && restricts(access())) how.args.push(...withReadingTools(how.args.splice(start)));
    // In the desktop app, the executable would otherwise open a window.
    if (how.file === process.execPath) how.envPairs?.push(...Object.entries(AS_NODE).map((pair) => pair.join("=")));
    return spawn.call(this, how);
  };
}
