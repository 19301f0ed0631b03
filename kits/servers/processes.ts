import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { Refusal, threads } from "tau/kit";
import { Feed, Folder, ProcessTag } from "tau/kit/host";
import type { Call, KitHost } from "../common/host-api.ts";
import { BackgroundCommands, nameFor } from "./background.ts";
import { Backoff } from "./backoff.ts";
import { prepareLaunch, readScripts, scriptNamed } from "./launch.ts";
import { listeningPorts } from "./listening.ts";
import { OwnerWatch } from "./owners.ts";
import type { PortBlocks } from "./port-blocks.ts";
import { isLive, type ProcessInfo } from "./protocol.ts";
import { isSameCommand } from "./scripts.ts";
import { Server, type ServerSpec, serverSpec, STORE_PREFIX } from "./server.ts";

const SOON_MS = 20;
const MAX_RUNNING_IN_FOLDER = 20;
const THREADS_SEARCHED = 200;

const idOf = (cwd: string, key: string): string => hash("sha256", `${cwd}\0${key}`).slice(0, 8);

/** All servers and background commands of this host. */
export class Processes {
  readonly feed = new Feed<ProcessInfo[], ProcessInfo[]>(() => this.#shown, 1);
  readonly #host: KitHost;
  readonly #blocks: PortBlocks;
  readonly #servers = new Map<string, Server>();
  readonly #background: BackgroundCommands;
  readonly #backoff: Backoff;
  readonly #owners: OwnerWatch;
  readonly #oneLookAtATime = pLimit(1);
  #shown: ProcessInfo[] = [];

  constructor(host: KitHost, blocks: PortBlocks) {
    const { peer, signal, logged } = host;
    this.#host = host;
    this.#blocks = blocks;
    this.#background = new BackgroundCommands(peer, () => this.#publish());
    const look = async (): Promise<boolean> => (await this.look()).some(isLive);
    this.#backoff = new Backoff(() => look().catch(logged("The running processes could not be listed")), signal);
    this.#owners = new OwnerWatch(host, {
      folderGone: (cwd) =>
        void this.#remove(this.#shown.filter((info) => info.cwd === cwd)).catch(
          logged(`The processes in ${cwd} could not be stopped`),
        ),
      threadsTrashed: (ids) => this.threadsGone(ids),
    });
    signal.addEventListener("abort", () => {
      this.#owners.follow(new Set());
      for (const server of this.#servers.values())
        server
          .stop("shut-down")
          .catch(logged("A server could not be stopped"))
          .finally(() => server.actor.stop());
    });
  }

  /** Lists the servers that ended with the last host. */
  async load(): Promise<void> {
    for (const [id, spec] of await this.#host.store.readAll(STORE_PREFIX, serverSpec))
      this.#add(id, { ...spec, isResumed: true }).awaitsResume = true;
    this.#publish();
  }

  server(id: string): Server {
    const server = this.#servers.get(id);
    if (!server) throw new Refusal("not-found", "That server is no longer listed.");
    return server;
  }

  /** A server that is not listed has an empty log. */
  logOf(id: string): Feed<string, string> {
    return this.#servers.get(id)?.log.feed ?? new Feed(() => "");
  }

  lookWithin(delayMs: number): void {
    this.#backoff.within(delayMs);
  }

  /** Asks the system which commands still run, and which ports they and the servers have open. */
  look(): Promise<ProcessInfo[]> {
    return this.#oneLookAtATime(async () => {
      const commands = await this.#background.find();
      const running = [...this.#servers.values()].flatMap((server) => (server.tag ? { server, tag: server.tag } : []));
      const trees = ProcessTag.find(running.map(({ tag }) => tag));
      const ports = await listeningPorts([...commands.map(({ pids }) => pids), ...trees]);
      this.#background.update(commands, ports.splice(0, commands.length));
      if (process.platform !== "win32")
        for (const [at, { server, tag }] of running.entries()) server.sawPorts(tag, ports[at] ?? []);
      this.#publish();
      return this.#shown;
    });
  }

  /** For the user. `name` is a script's, or that of a command which an agent has run as a server. */
  async start(cwd: string, name: string, { thread, restart }: { thread?: string; restart?: boolean }): Promise<Server> {
    const ofAgent = this.#inFolder(cwd).find(({ spec }) => !spec.isScript && spec.name === name);
    if (ofAgent) return this.#run(ofAgent.id, ofAgent.spec, restart);
    const script = await scriptNamed(this.#host.peer, cwd, name);
    const spec = {
      cwd,
      name: script.name,
      command: script.command,
      isScript: true,
      thread: thread ?? (await this.#newestThreadIn(cwd)),
    };
    return this.#run(idOf(cwd, script.name), spec, restart);
  }

  /** A command that is a script's counts as that script, so that the agent and the user share one copy. */
  async startForAgent({ cwd, thread, access }: Call, command: string, restart: boolean): Promise<Server> {
    const { scripts } = await readScripts(this.#host.peer, cwd);
    const script = scripts.find((other) => isSameCommand(other.command, command));
    const id = idOf(cwd, script?.name ?? `$ ${command}`);
    if (restart) this.checkReach(access, id);
    const isTaken = [...scripts, ...this.#inFolder(cwd).map(({ spec }) => spec)].some(
      ({ name }) => name === nameFor(command),
    );
    const name = script?.name ?? this.#servers.get(id)?.spec.name ?? `${nameFor(command)}${isTaken ? ` (${id})` : ""}`;
    const spec = {
      cwd,
      name,
      command: script?.command ?? command,
      isScript: script !== undefined,
      thread,
      agentThread: thread,
      needsSandbox: access === "sandbox",
    };
    return this.#run(id, spec, restart);
  }

  /** A sandboxed agent cannot end a process outside. */
  checkReach(access: Call["access"], id: string): void {
    if (access === "sandbox" && this.#servers.get(id)?.runsOutsideSandbox)
      throw new Refusal("forbidden", "That server runs outside the sandbox, so only the user can stop or restart it.");
  }

  resume(cwd: string): void {
    for (const server of this.#inFolder(cwd)) if (server.awaitsResume) server.send("start");
  }

  async stop(id: string): Promise<void> {
    await (this.#servers.get(id)?.stop() ?? this.#background.stop(id));
    await this.look();
  }

  /** Gives the servers and background commands the time to end by themselves before the host does. */
  async shutDown(): Promise<void> {
    const live = [...this.#servers.values()].filter(({ info }) => isLive(info));
    await Promise.all([...live.map((server) => server.stop("shut-down")), this.#background.stopAll()]);
  }

  dismiss(id: string): void {
    const server = this.#servers.get(id);
    if (server && !isLive(server.info)) {
      server.send("stop");
      server.actor.stop();
      server.log.feed.end(new Refusal("not-found", "That server is no longer listed."));
      this.#servers.delete(id);
    }
    this.#background.dismiss(id);
    this.#publish();
  }

  /** What these threads' agents have started ends. A server of the user's goes to another thread in its folder, if there is one. */
  async threadsGone(ids: ReadonlySet<string>): Promise<void> {
    if (ids.size === 0) return;
    const orphans: ProcessInfo[] = [];
    // A command of a turn that has just ended may not be listed yet.
    for (const info of (await this.look()).filter(({ thread = "" }) => ids.has(thread))) {
      const server = this.#servers.get(info.id);
      const heir = server && !server.spec.agentThread ? await this.#newestThreadIn(info.cwd, ids) : undefined;
      if (server && heir !== undefined) server.spec = { ...server.spec, thread: heir };
      else orphans.push(info);
    }
    await this.#remove(orphans);
  }

  async #remove(infos: readonly ProcessInfo[]): Promise<void> {
    await Promise.all(infos.map(({ id }) => this.stop(id).then(() => this.dismiss(id))));
    this.#publish();
  }

  #inFolder(cwd: string): Server[] {
    return [...this.#servers.values()].filter(({ spec }) => spec.cwd === cwd);
  }

  async #newestThreadIn(cwd: string, except?: ReadonlySet<string>): Promise<string | undefined> {
    const { rows } = await this.#host.peer.ask(threads, "list", {
      cwd: Folder.projectOf(cwd),
      limit: THREADS_SEARCHED,
    });
    return rows.find((row) => row.cwd === cwd && !except?.has(row.id))?.id;
  }

  #run(id: string, spec: ServerSpec, restart = false): Server {
    const known = this.#servers.get(id);
    const isRunning = known !== undefined && isLive(known.info);
    if (!isRunning && this.#inFolder(spec.cwd).filter(({ info }) => isLive(info)).length >= MAX_RUNNING_IN_FOLDER)
      throw new Refusal("busy", `At most ${MAX_RUNNING_IN_FOLDER} servers can run in one folder. Stop one first.`);
    const server = known ?? this.#add(id, spec);
    // The user's restart leaves an agent's server under that agent's limits.
    if (!isRunning || (spec.agentThread && (restart || server.info.state === "stopping"))) server.spec = spec;
    server.send(restart ? "restart" : "start");
    return server;
  }

  #add(id: string, spec: ServerSpec): Server {
    const { peer, store, clock, logged, inspect } = this.#host;
    const inUse = (): number[] => [...this.#servers.values()].flatMap(({ port }) => port ?? []);
    const server = new Server(id, spec, {
      store,
      clock,
      logged,
      prepare: (wanted) => prepareLaunch(peer, this.#blocks, wanted.spec, inUse),
      changed: () => this.#publish(),
      lookSoon: () => this.lookWithin(SOON_MS),
    });
    this.#servers.set(id, server);
    inspect(id, server.actor);
    return server;
  }

  #publish(): void {
    const infos = [...this.#servers.values().map(({ info }) => info), ...this.#background.infos];
    if (this.#host.signal.aborted || isDeepStrictEqual(infos, this.#shown)) return;
    this.feed.publish((this.#shown = infos));
    this.#owners.follow(new Set(infos.map(({ cwd }) => cwd)));
  }
}
