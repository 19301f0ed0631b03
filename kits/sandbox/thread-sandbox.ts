import { hash } from "node:crypto";
import { messageOf, Refusal, Statechart } from "tau/kit";
import { findProgram, services } from "tau/kit/host";
import type { Actor } from "xstate";
import type { KitHost } from "../common/host-api.ts";
import { sandboxMachine, type SandboxEvent } from "./machine.ts";
import type { EnterOptions, SandboxKeys } from "./messages.ts";
import { watchMounts } from "./mount-watch.ts";
import { NetworkGuard } from "./network-guard.ts";
import type { Placeholders } from "./placeholders.ts";
import { type Plan, planFor } from "./plan.ts";
import type { BlockedReports } from "./reports.ts";
import { programIn, runSupervisor } from "./supervisor-process.ts";
import { type SandboxEntry, type SandboxRequest, ThreadFolders } from "./thread-folders.ts";

export interface SandboxDependencies {
  readonly host: KitHost;
  readonly placeholders: Placeholders;
  readonly reports: BlockedReports;
  /** Tau's state folder, by its real path, and the folder of its built files. */
  readonly state: string;
  readonly built: string;
}

/** One thread's sandbox, whether or not it is running. */
export class ThreadSandbox {
  readonly actor: Actor<typeof sandboxMachine>;
  readonly network: NetworkGuard;
  readonly #deps: SandboxDependencies;
  readonly #folders: ThreadFolders;
  #request: SandboxRequest;
  #waiting: PromiseWithResolvers<void>[] = [];
  #plan: Plan | undefined;
  #findReplaced: (() => string | undefined) | undefined;
  #keys: SandboxKeys | undefined;
  #variables: EnterOptions["variables"] = {};
  #generation = 0;

  constructor(deps: SandboxDependencies, request: SandboxRequest) {
    const { thread } = request;
    const report = (line: string): void => deps.reports.add(thread, line);
    const reportEnd = (line: string): void => {
      this.#generation++;
      // A scratch worktree's sandbox ends this way whenever its folder is removed.
      if (!request.isScratch) report(line);
    };
    this.#deps = deps;
    this.#request = request;
    this.#folders = new ThreadFolders(deps.state, thread, request.isScratch);
    this.network = new NetworkGuard(deps.host.peer, () => this.#request, report);
    this.actor = Statechart.createActorWith(
      sandboxMachine,
      {
        supervisor: (send) => {
          const ending = new AbortController();
          this.#supervise(send, ending.signal).catch((error: unknown) => {
            if (!ending.signal.aborted) send({ type: "failed", reason: messageOf(error) });
          });
          return () => ending.abort();
        },
        admit: () => {
          for (const { resolve } of this.#waiting.splice(0)) resolve();
        },
        refuse: (reason) => {
          for (const { reject } of this.#waiting.splice(0))
            reject(new Refusal("failed", `The sandbox could not start. ${reason}`));
        },
        reportRestart: (reason) => reportEnd(`The processes in the sandbox were ended, because ${reason}.`),
        reportFailure: (reason) => reportEnd(`The sandbox stopped, and so did the processes in it. ${reason}`),
      },
      { clock: deps.host.clock },
    ).start();
    deps.host.inspect(thread, this.actor);
  }

  get folder(): string | undefined {
    return this.#request.folders[0];
  }

  /** The limits that it was last started with. */
  get plan(): Plan | undefined {
    return this.#plan;
  }

  /** The folders that it writes to, while it runs. */
  get foldersInUse(): string[] {
    if (!this.actor.getSnapshot().matches("live")) return [];
    const { commands, agent } = this.#plan?.forSupervisor ?? {};
    return [this.#folders.temporary, ...(commands?.writable ?? []), ...(agent?.writable ?? [])];
  }

  /** Resolves once it runs. It may have stopped during the turn, for example through an agent's `pkill node`. */
  async resume(): Promise<void> {
    if (!this.actor.getSnapshot().matches({ live: "running" })) await this.open({ ...this.#request, forTurn: false });
  }

  async open(request: SandboxRequest): Promise<SandboxEntry> {
    // A script joins the sandbox as it is, since a restart would end the turn's commands.
    this.#request = request.forTurn ? request : { ...this.#request, folders: request.folders };
    const isChecked = request.forTurn && this.actor.getSnapshot().matches("live");
    const needed = isChecked ? await planFor(this.#deps.host.peer, request, this.#folders) : undefined;
    // The supervisor would notice a replaced path too, but perhaps only as the turn's first command arrives.
    const outdated =
      needed !== undefined && (needed.signature !== this.#plan?.signature || this.#findReplaced?.() !== undefined);
    if (needed && this.#plan && !outdated) this.#plan = { ...this.#plan, settings: needed.settings };
    const opened = Promise.withResolvers<void>();
    this.#waiting.push(opened);
    this.actor.send({ type: "open", outdated });
    await opened.promise;
    if (request.forTurn) await this.#readVariables();
    const { command, script, shell, temporary, attachments, program, clientOptions } = this.#folders;
    const { agent } = Statechart.required(this.#keys);
    const stamp = hash("sha256", JSON.stringify([this.#generation, this.#variables]));
    return {
      command,
      script,
      shell,
      client: { module: programIn(this.#deps.built, "client"), argument: clientOptions },
      temporary,
      attachments,
      stamp,
      program: agent && { command: program, mcpUrl: agent.mcpUrl },
    };
  }

  async #supervise(send: (event: SandboxEvent) => void, signal: AbortSignal): Promise<void> {
    const { host, placeholders, reports, built } = this.#deps;
    this.#folders.make();
    const plan = await planFor(host.peer, this.#request, this.#folders);
    if (signal.aborted) return;
    this.#plan = plan;
    this.#findReplaced = undefined;
    const release = await placeholders.hold(plan.reserved);
    try {
      if (!signal.aborted) this.#findReplaced = watchMounts(plan.forSupervisor.mounted);
      await runSupervisor(plan.forSupervisor, {
        built,
        signal,
        env: plan.env,
        heard: (message, reply) => {
          if (message.type === "host-wanted")
            void this.network
              .decide(message.host, signal)
              .then((refusal) => reply({ type: "host-decided", id: message.id, refusal }));
          else if (message.type === "port-taken")
            reports.add(
              this.#request.thread,
              `Port ${message.port} is in use on this computer, so the sandbox's server there cannot be reached from outside.`,
            );
          else if (message.type === "path-replaced")
            send({ type: message.type, reason: `${message.path} was replaced from outside` });
          else if (message.type === "started") {
            this.#keys = message.keys;
            this.#writeScripts();
            send({ type: "started" });
          } else if (message.type !== "failed") send(message);
        },
      });
    } finally {
      release();
    }
  }

  /** Tools such as direnv find these, and run in the sandbox for that. So it must have started first. */
  async #readVariables(): Promise<void> {
    const { thread, folders } = this.#request;
    const login = Statechart.required(this.#plan).env;
    const inFolder = await this.#deps.host.peer.ask(services, "environment", { cwd: folders[0], thread });
    const changed = Object.keys({ ...login, ...inFolder }).filter((name) => login[name] !== inFolder[name]);
    this.#variables = Object.fromEntries(changed.map((name) => [name, inFolder[name] ?? null]));
    this.#writeScripts();
  }

  #writeScripts(): void {
    const { env, settings } = Statechart.required(this.#plan);
    this.#folders.writeScripts({
      enter: programIn(this.#deps.built, "enter"),
      bash: findProgram("bash", env) ?? "/bin/bash",
      keys: Statechart.required(this.#keys),
      variables: this.#variables,
      kept: { commands: settings.variables, agent: this.#request.program?.variables ?? [] },
    });
  }
}
