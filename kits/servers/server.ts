import { Statechart } from "tau/kit";
import { type Actor, waitFor } from "xstate";
import * as z from "zod/mini";
import type { KitHost } from "../common/host-api.ts";
import { addressOf, localAddressesIn } from "./listening.ts";
import { type Launch, serverMachine } from "./machine.ts";
import { appendToLog, type ProcessInfo } from "./protocol.ts";
import { ServerLog } from "./server-log.ts";
import { type ServerProcess, spawnServer } from "./server-process.ts";

export const STORE_PREFIX = "server/";
const MAX_PRINTED_ADDRESSES = 20;
/** How long a caller waits for a server that neither listens nor ends. */
const START_PATIENCE_MS = 15_000;

export const serverSpec = z.object({
  cwd: z.string(),
  name: z.string(),
  command: z.string(),
  /** Its command is read again from the script of that name for each run. */
  isScript: z.boolean(),
  thread: z.optional(z.string()),
  /** The thread whose agent has started it. */
  agentThread: z.optional(z.string()),
  /** That agent was in a sandbox, so this never runs outside one. */
  needsSandbox: z.optional(z.boolean()),
  /** Tau has started it again by itself, after a restart of the host. */
  isResumed: z.optional(z.boolean()),
});
export type ServerSpec = z.infer<typeof serverSpec>;

export interface ServerOwner extends Pick<KitHost, "store" | "clock" | "logged"> {
  readonly prepare: (server: Server) => Promise<Launch>;
  readonly changed: () => void;
  /** It may have opened a port. */
  readonly lookSoon: () => void;
}

/** One script or command in one folder, over all of its runs. */
export class Server {
  readonly id: string;
  readonly actor: Actor<typeof serverMachine>;
  readonly log = new ServerLog((text) => {
    if (this.#isSandboxed) this.#sandboxedLog = appendToLog(this.#sandboxedLog, text);
    this.#noteAddresses(text);
  });
  spec: ServerSpec;
  /** It ended with the last host, and nobody has started or stopped it since. */
  awaitsResume = false;
  readonly #owner: ServerOwner;
  #process: ServerProcess | undefined;
  #ports: readonly number[] = [];
  #printed: URL[] = [];
  #isSandboxed = false;
  #sandboxedLog = "";

  constructor(id: string, spec: ServerSpec, owner: ServerOwner) {
    this.id = id;
    this.spec = spec;
    this.#owner = owner;
    this.actor = Statechart.createActorWith(serverMachine, this.#effects(), { clock: owner.clock });
    this.actor.start().subscribe(owner.changed);
  }

  get tag(): string | undefined {
    return this.#process?.tag;
  }

  get runsOutsideSandbox(): boolean {
    return this.#process !== undefined && !this.#isSandboxed;
  }

  /** What its runs inside a sandbox have printed. The others had the user's secrets, and may have printed them. */
  get sandboxedLog(): string {
    this.log.flush();
    return this.#sandboxedLog;
  }

  /** The port that it was given for this run. */
  get port(): number | undefined {
    return this.#process && this.actor.getSnapshot().context.launch?.port;
  }

  get info(): ProcessInfo {
    const { cwd, name, command, thread } = this.spec;
    const about = { id: this.id, kind: "server" as const, cwd, name, command, thread, ports: [] };
    const now = this.actor.getSnapshot();
    if (now.matches({ alive: "running" }))
      return {
        ...about,
        state: "running",
        ports: [...this.#ports],
        url: addressOf(this.#ports, this.#printed, this.port),
      };
    if (now.matches({ alive: { ending: { next: "stop" } } })) return { ...about, state: "stopping" };
    if (!now.matches("stopped")) return { ...about, state: "starting" };
    const { ending } = now.context;
    return {
      ...about,
      state: ending?.failed ? "failed" : "stopped",
      ending: this.awaitsResume ? "Stopped when Tau quit" : ending?.text,
    };
  }

  send(type: "start" | "restart" | "stop" | "shut-down"): void {
    this.awaitsResume = false;
    this.actor.send({ type });
  }

  /** `tag` is that of the run whose ports were looked up. */
  sawPorts(tag: string, ports: readonly number[]): void {
    if (tag !== this.tag) return;
    this.#ports = ports;
    if (this.info.url !== undefined) this.actor.send({ type: "began-listening" });
  }

  async stop(how: "stop" | "shut-down" = "stop"): Promise<void> {
    this.send(how);
    // The wait also ends if somebody starts it again meanwhile.
    await waitFor(this.actor, (now) => !now.matches({ alive: { ending: { next: "stop" } } }));
  }

  async awaitStart(signal?: AbortSignal): Promise<ProcessInfo> {
    const started = waitFor(
      this.actor,
      (now) => now.matches("stopped") || now.matches({ alive: { running: "listening" } }),
      { timeout: START_PATIENCE_MS, signal },
    );
    // Running out of time is no failure: a watcher never listens.
    await Promise.allSettled([started]);
    this.log.flush();
    return this.info;
  }

  #noteAddresses(text: string): void {
    if (!this.#process || this.#printed.length >= MAX_PRINTED_ADDRESSES) return;
    const found = localAddressesIn(text);
    this.#printed.push(...found.slice(0, MAX_PRINTED_ADDRESSES));
    // On Windows, Tau cannot tell which process has a port, so it believes the output.
    if (process.platform === "win32")
      this.sawPorts(this.#process.tag, [...new Set(this.#printed.map(({ port }) => Number(port)))]);
    if (found.length > 0 || (this.#ports.length === 0 && /listen|port|ready/i.test(text))) this.#owner.lookSoon();
  }

  #store(spec: ServerSpec | undefined): void {
    const { store, logged } = this.#owner;
    store.write(STORE_PREFIX + this.id, spec).catch(logged("Whether a server runs could not be stored"));
  }

  #effects(): Statechart.EffectsOf<typeof serverMachine> {
    return {
      prepare: () => this.#owner.prepare(this),
      process: (send, launch) => {
        const gap = this.log.text === "" ? "" : "\n";
        this.#isSandboxed = launch.wrapper !== undefined;
        this.log.write(`${gap}$ ${launch.script}\n`);
        this.log.flush();
        const running = spawnServer(this.spec.cwd, launch, {
          printed: (text) => this.log.write(text),
          exited: (ending) => {
            this.log.flush();
            send({ type: "exited", ...ending });
          },
        });
        [this.#process, this.#ports, this.#printed] = [running, [], []];
        this.#owner.lookSoon();
        return () => {
          this.#process = undefined;
          running.kill();
        };
      },
      terminate: () => this.#process?.terminate(),
      kill: () => this.#process?.kill(),
      remember: () => this.#store(this.spec),
      forget: () => this.#store(undefined),
    };
  }
}
