import { setTimeout as sleep } from "node:timers/promises";
import type { MessageType, PayloadOf, Peer, ReplyOf } from "../../machines/protocol/actor.ts";
import { isDisconnected } from "../../machines/protocol/refusal.ts";
import { SOLE_LEASE, workerOwner, workerSession } from "../../machines/protocol/runtime.ts";
import type { SignInStep } from "../../machines/protocol/sign-in.ts";
import { prefixed } from "../../transports/prefixed.ts";
import { nobodyAt, serve, type Served } from "../../transports/served.ts";
import type { SessionListener } from "../host/runtime.ts";
import { RuntimeProcesses } from "../system/runtime-processes.ts";
import type { WorkerProcess } from "./worker-process.ts";

/** A worker that takes longer to let go of a session is stuck, and is killed with all its sessions. */
const RELEASE_DEADLINE_MS = 15_000;

type Session = typeof workerSession.protocol;

/** One use of a Pi worker: a thread's session, or a single question. A shared worker has several at once. */
export class WorkerLease {
  readonly isShared: boolean;
  readonly processes: RuntimeProcesses;
  /** What the worker reaches at `workerOwner`. */
  readonly owner: Served;
  /** Resolves, with the reason, once the lease is released or its process is gone. */
  readonly ended: Promise<string>;
  listener: SessionListener | undefined;
  signInStepped: ((step: SignInStep) => void) | undefined;
  readonly #worker: WorkerProcess;
  readonly #peer: Peer;
  readonly #end: (reason: string) => void;
  readonly #rejecters = new Set<(error: Error) => void>();
  #released: Promise<void> | undefined;

  constructor(worker: WorkerProcess, id: string) {
    this.isShared = id !== SOLE_LEASE;
    this.#worker = worker;
    this.#peer = prefixed(worker.peer, id);
    this.processes = this.isShared
      ? new RuntimeProcesses(`${worker.tag}${id}/`, worker.pid, { isShared: true })
      : worker.processes;
    ({ promise: this.ended, resolve: this.#end } = Promise.withResolvers<string>());
    this.owner = serve(workerOwner.protocol, {
      report: ({ events }) => events.forEach((event) => this.listener?.report(event)),
      gate: (request) => this.listener?.gate(request) ?? "The agent was closed.",
      "call-tool": (request) => this.listener?.callTool(request) ?? nobodyAt(request.name),
      "part-broke": worker.partBroke,
      crashed: ({ reason }) => this.crashed(reason),
      "sign-in-stepped": ({ step }) => this.signInStepped?.(step),
    });
  }

  send<T extends MessageType<Session>>(type: T, payload: PayloadOf<Session, T>): void {
    if (!this.#released) this.#peer.send(workerSession, type, payload);
  }

  ask<T extends MessageType<Session>>(type: T, payload: PayloadOf<Session, T>): Promise<ReplyOf<Session, T>> {
    const { promise, resolve, reject } = Promise.withResolvers<ReplyOf<Session, T>>();
    // A broken link says little. The way that the process ended says more.
    const explain = async (error?: unknown): Promise<void> =>
      reject(error === undefined || isDisconnected(error) ? new Error(await this.ended) : error);
    if (this.#released) void explain();
    else {
      this.#rejecters.add(reject);
      void this.#peer
        .ask(workerSession, type, payload)
        .then(resolve, explain)
        .finally(() => this.#rejecters.delete(reject));
    }
    return promise;
  }

  /** The worker's process has ended. */
  died(reason: string): void {
    this.#end(reason);
    this.listener?.died(reason);
  }

  /** Ends a broken session in a shared worker. The other sessions there go on, but no new one joins them. */
  crashed(cause: string): void {
    const { listener } = this;
    const reason = `Pi's session crashed: ${cause}`;
    this.#worker.isRetired = true;
    void this.release(reason);
    listener?.died(reason);
  }

  /** Ends the session and all that it started, but for earlier turns' commands. Nothing is reported or written afterwards. */
  release(reason = "The agent was closed."): Promise<void> {
    this.listener = undefined;
    return (this.#released ??= (this.isShared ? this.#leave() : this.#worker.kill()).then(() => {
      this.#end(reason);
      for (const reject of this.#rejecters) reject(new Error(reason));
    }));
  }

  async #leave(): Promise<void> {
    const answered = this.#peer.ask(workerSession, "release", {}).catch(() => undefined);
    const reply = await Promise.race([answered, sleep(RELEASE_DEADLINE_MS, undefined, { ref: false })]);
    if (reply === undefined) await this.#worker.kill();
    else if (!reply.isIdle) this.#worker.isRetired = true;
    this.processes.kill(undefined);
  }
}
