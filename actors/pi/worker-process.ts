import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { Duplex } from "node:stream";
import type { Peer } from "../../machines/protocol/actor.ts";
import { messageOf } from "../../machines/protocol/refusal.ts";
import { SOLE_LEASE, workerOwner, workerProcess } from "../../machines/protocol/runtime.ts";
import type { BrokenPart } from "../../machines/protocol/tools.ts";
import { pair } from "../../transports/pair.ts";
import { splitPrefix } from "../../transports/prefixed.ts";
import { type Directory, nobodyAt } from "../../transports/served.ts";
import { streamChannel } from "../../transports/stream.ts";
import type { Log } from "../system/log.ts";
import { AS_NODE } from "../system/own-node.ts";
import { groupRecordsVariable } from "../system/process-groups.ts";
import { killTagged, TAG_VARIABLE } from "../system/process-tags.ts";
import { RuntimeProcesses } from "../system/runtime-processes.ts";
import { WorkerLease } from "./worker-lease.ts";

const STDERR_TAIL_LENGTH = 4000;

export interface WorkerLaunch {
  readonly args: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  readonly tag: string;
  readonly log: Log;
  readonly kits: Directory;
  readonly partBroke: (part: BrokenPart) => void;
}

/** One Pi worker, from the host's side. */
export class WorkerProcess {
  readonly peer: Peer;
  readonly processes: RuntimeProcesses;
  readonly tag: string;
  readonly partBroke: WorkerLaunch["partBroke"];
  /** Set once a session has crashed, or was released and has left work behind. The worker then gets no new sessions. */
  isRetired = false;
  /** Resolves, with the reason, once the process is gone. */
  readonly exited: Promise<string>;
  readonly #child: ChildProcess;
  readonly #leases = new Map<string, WorkerLease>();
  #leased = 0;
  #fault: string | undefined;

  constructor({ args, env, tag, log, kits, partBroke }: WorkerLaunch) {
    // Detached, so that Ctrl-C at the host's terminal reaches the host alone, which then closes its workers in order.
    const child = spawn(process.execPath, args, {
      env: { ...env, ...AS_NODE, ...groupRecordsVariable(), [TAG_VARIABLE]: tag },
      // On Windows, a read would block the writes of a plain pipe.
      stdio: ["ignore", "pipe", "pipe", "overlapped"],
      detached: true,
    });
    this.#child = child;
    this.tag = tag;
    this.partBroke = partBroke;
    this.processes = new RuntimeProcesses(tag, child.pid);
    let stderr = "";
    child.stderr
      ?.setEncoding("utf8")
      .on("data", (text: string) => (stderr = (stderr + text).slice(-STDERR_TAIL_LENGTH)));
    const logOutput = (text: string): void => {
      // What a sign-in prints may hold a secret.
      if (!this.#leases.get(SOLE_LEASE)?.signInStepped)
        log.info(text.slice(-STDERR_TAIL_LENGTH), { worker: child.pid });
    };
    for (const output of [child.stdout, child.stderr]) output?.setEncoding("utf8").on("data", logOutput);

    this.exited = once(child, "exit").then(
      ([code, signal]) => {
        const cause = this.#fault ?? /^\w*Error\b.*$/m.exec(stderr)?.[0];
        return `Pi's process ended ${signal ? `with ${signal}` : `with code ${code}`}${cause ? `: ${cause}` : "."}`;
      },
      (error: Error) => `Pi's process did not start: ${error.message}`,
    );
    void this.exited.then((reason) => this.#leases.forEach((lease) => lease.died(reason)));
    this.peer = pair(streamChannel(child.stdio[3] as Duplex), {
      directory: (address) => {
        const [id, path] = splitPrefix(address);
        if (path.startsWith("kit/")) return kits(path.slice("kit/".length));
        return (path === workerOwner.path && this.#leases.get(id)?.owner) || nobodyAt(address);
      },
      failed: (error, to = "") => {
        const [id, path] = splitPrefix(to);
        if (path !== workerOwner.path) return log.error("A kit's Pi part was refused", { error });
        const lease = this.#leases.get(id);
        if (!lease) return;
        // Some of its events are lost, so nothing it says can be trusted any more.
        log.error("A report from Pi's worker was refused", { error });
        if (lease.isShared) return lease.crashed(messageOf(error));
        this.#fault = messageOf(error);
        child.kill("SIGKILL");
      },
      closed: () => child.kill("SIGKILL"),
    });
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  get alive(): boolean {
    return this.#child.exitCode === null && this.#child.signalCode === null;
  }

  loaded(): Promise<void> {
    return this.peer.ask(workerProcess, "loaded", {});
  }

  lease({ isShared }: { isShared: boolean }): WorkerLease {
    const id = isShared ? `session-${++this.#leased}` : SOLE_LEASE;
    const lease = new WorkerLease(this, id);
    this.#leases.set(id, lease);
    void lease.ended.then(() => this.#leases.delete(id));
    if (!this.alive) void this.exited.then((reason) => lease.died(reason));
    return lease;
  }

  async kill(): Promise<void> {
    // The sweep comes first, while the worker's children can still be identified by their parent. In a shared worker,
    // each lease sweeps for itself.
    if (this.#leased === 0) this.processes.kill(this.alive ? this.#child.pid : undefined);
    else killTagged(this.tag, undefined, (found) => found.flatMap(({ pid, tag }) => (tag === this.tag ? pid : [])));
    this.#child.kill("SIGKILL");
    await this.exited;
  }
}
