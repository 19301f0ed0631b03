import { spawn } from "node:child_process";
import { dirname } from "node:path";
import type { Duplex } from "node:stream";
import type { Permission } from "../../../machines/kit/permissions.ts";
import type { Channel } from "../../../transports/channel.ts";
import { streamChannel } from "../../../transports/stream.ts";
import type { Log } from "../../system/log.ts";
import { AS_NODE } from "../../system/own-node.ts";
import { groupRecordsVariable } from "../../system/process-groups.ts";
import { TAG_VARIABLE } from "../../system/process-tags.ts";
import { RuntimeProcesses } from "../../system/runtime-processes.ts";

const FLAGS: Partial<Record<Permission, readonly string[]>> = {
  files: ["--allow-fs-read=*", "--allow-fs-write=*"],
  subprocess: ["--allow-child-process", "--allow-worker"],
  native: ["--allow-addons"],
};
/** Without these limits, V8 lets short-lived garbage grow a busy process by over 100 MB. */
const HEAP_LIMITS = ["--max-old-space-size=1024", "--max-semi-space-size=4"];
const STDERR_TAIL_LENGTH = 4000;

export interface PartLaunch {
  /** The built `kit-process.js`. */
  readonly runner: string;
  readonly args: readonly string[];
  /** For an installed kit: the folder of its build, and what it was granted. */
  readonly contained?: { readonly built: string; readonly permissions: readonly Permission[] };
  /** An agent's program may send its whole conversation as one message. */
  readonly drivesAgent: boolean;
  readonly tag: string;
  readonly log: Log;
}

export interface PartProcess {
  readonly pid: number | undefined;
  readonly processes: RuntimeProcesses;
  readonly channel: Channel;
  /** Resolves with the reason. */
  readonly exited: Promise<string>;
  kill(): void;
}

/** It starts with an empty environment, so that it learns none of the user's keys. */
export function spawnPart({ runner, args, contained, drivesAgent, tag, log }: PartLaunch): PartProcess {
  const limits = contained && [
    "--permission",
    // The SQLite module could open files that the permission model forbids.
    "--no-experimental-sqlite",
    "--disable-warning=SecurityWarning",
    ...[dirname(runner), contained.built].map((folder) => `--allow-fs-read=${folder}`),
    ...contained.permissions.flatMap((permission) => FLAGS[permission] ?? []),
  ];
  const child = spawn(process.execPath, [...(drivesAgent ? [] : HEAP_LIMITS), ...(limits ?? []), runner, ...args], {
    cwd: contained?.built,
    env: { ...AS_NODE, ...groupRecordsVariable(), [TAG_VARIABLE]: tag },
    // On Windows, a read would block the writes of a plain pipe.
    stdio: ["ignore", "pipe", "pipe", "overlapped"],
    detached: true,
  });
  let stderr = "";
  child.stderr?.setEncoding("utf8").on("data", (text: string) => (stderr = (stderr + text).slice(-STDERR_TAIL_LENGTH)));
  for (const output of [child.stdout, child.stderr])
    output
      ?.setEncoding("utf8")
      .on("data", (text: string) => log.info(text.slice(-STDERR_TAIL_LENGTH), { kit: child.pid }));
  const exited = new Promise<string>((resolve) => {
    child.on("error", (error) => resolve(`Its process did not start: ${error.message}`));
    // This waits a moment for the rest of the process's output.
    child.on("exit", (code, signal) =>
      setTimeout(() => {
        if (stderr.includes("heap out of memory")) return resolve("It ran out of memory.");
        const cause = /^\w*Error\b.*$/m.exec(stderr)?.[0];
        resolve(cause ? `It threw ${cause}` : `Its process ended with ${signal ?? `code ${code}`}.`);
      }, 20),
    );
  });
  const processes = new RuntimeProcesses(tag, child.pid);
  return {
    pid: child.pid,
    processes,
    channel: streamChannel(child.stdio[3] as Duplex),
    exited,
    kill() {
      processes.kill(child.exitCode === null && child.signalCode === null ? child.pid : undefined);
      child.kill("SIGKILL");
    },
  };
}
