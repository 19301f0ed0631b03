import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { Duplex } from "node:stream";
import type { Peer } from "../../machines/protocol/actor.ts";
import { messageOf } from "../../machines/protocol/refusal.ts";
import { workerOwner } from "../../machines/protocol/runtime.ts";
import type { SignInStep } from "../../machines/protocol/sign-in.ts";
import type { BrokenPart } from "../../machines/protocol/tools.ts";
import { pair } from "../../transports/pair.ts";
import { type Directory, nobodyAt, serve } from "../../transports/served.ts";
import { streamChannel } from "../../transports/stream.ts";
import type { SessionListener } from "../host/runtime.ts";
import type { Log } from "../system/log.ts";
import { AS_NODE } from "../system/own-node.ts";
import { groupRecordsVariable } from "../system/process-groups.ts";
import { TAG_VARIABLE } from "../system/process-tags.ts";
import { RuntimeProcesses } from "../system/runtime-processes.ts";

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
  /** Set by whoever takes the worker into use. */
  listener: SessionListener | undefined;
  /** Set for a worker that signs in. What it prints may hold a secret, so none of it is logged. */
  signInStepped: ((step: SignInStep) => void) | undefined;
  /** Resolves, with the reason, once the process is gone. */
  readonly exited: Promise<string>;
  readonly #child: ChildProcess;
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
    this.processes = new RuntimeProcesses(tag, child.pid);
    let stderr = "";
    child.stderr
      ?.setEncoding("utf8")
      .on("data", (text: string) => (stderr = (stderr + text).slice(-STDERR_TAIL_LENGTH)));
    for (const output of [child.stdout, child.stderr]) {
      output
        ?.setEncoding("utf8")
        .on(
          "data",
          (text: string) => this.signInStepped ?? log.info(text.slice(-STDERR_TAIL_LENGTH), { worker: child.pid }),
        );
    }

    this.exited = once(child, "exit").then(
      ([code, signal]) => {
        const cause = this.#fault ?? /^\w*Error\b.*$/m.exec(stderr)?.[0];
        return `Pi's process ended ${signal ? `with ${signal}` : `with code ${code}`}${cause ? `: ${cause}` : "."}`;
      },
      (error: Error) => `Pi's process did not start: ${error.message}`,
    );
    void this.exited.then((reason) => this.listener?.died(reason));
    const owner = serve(workerOwner.protocol, {
      report: ({ events }) => events.forEach((event) => this.listener?.report(event)),
      gate: (request) => this.listener?.gate(request) ?? "The agent was closed.",
      "call-tool": (request) => this.listener?.callTool(request) ?? nobodyAt(request.name),
      "part-broke": partBroke,
      "sign-in-stepped": ({ step }) => this.signInStepped?.(step),
    });
    this.peer = pair(streamChannel(child.stdio[3] as Duplex), {
      directory: (path) =>
        path.startsWith("kit/") ? kits(path.slice("kit/".length)) : path === workerOwner.path ? owner : nobodyAt(path),
      failed: (error, to) => {
        if (to !== workerOwner.path) return log.error("A kit's Pi part was refused", { error });
        // Some of its events are lost, so nothing it says can be trusted any more.
        log.error("A report from Pi's worker was refused", { error });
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

  async kill(): Promise<void> {
    this.listener = undefined;
    // The sweep comes first, while the worker's children can still be identified by their parent.
    this.processes.kill(this.alive ? this.#child.pid : undefined);
    this.#child.kill("SIGKILL");
    await this.exited;
  }
}
