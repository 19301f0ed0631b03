import { join } from "node:path";
import { type AgentInstance, type AgentProgram, instancesOf } from "../../../machines/kit/agent-program.ts";
import type { RuntimeInfo, RuntimeKind } from "../../../machines/protocol/host.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import type { Config } from "../config/config.ts";
import type { Kit } from "../platform/kit.ts";
import type { Kits } from "../platform/kits.ts";
import type { Runtime, Runtimes } from "../runtime.ts";
import type { ImportTarget } from "./importer.ts";
import { storedJournal } from "./journal.ts";
import { locate } from "./locate.ts";
import { restingConversations } from "./outside-changes.ts";
import { AgentRuntime, type AgentDependencies } from "./runtime.ts";

export interface RuntimeListOptions extends Omit<AgentDependencies, "journal" | "instance" | "offer" | "config"> {
  readonly pi: Runtime;
  readonly kits: () => Kits;
  readonly config: Config;
  readonly safe: boolean;
}

/** Pi, and the runtimes that the enabled kits name in their manifests. */
export class RuntimeList implements Runtimes {
  readonly #options: RuntimeListOptions;
  readonly #deps: AgentDependencies;
  readonly #pauses = new Map<string, PromiseWithResolvers<void> & { kit: string }>();
  /** These are the host's own variables until the login shell has answered. */
  #variables: NodeJS.ProcessEnv = process.env;

  constructor(options: RuntimeListOptions) {
    const { database, clock, changed, environment } = options;
    this.#options = options;
    this.#deps = {
      ...options,
      journal: storedJournal(database, clock, changed),
      instance: (id) => this.#instances().find((instance) => instance.id === id),
      offer: (id) => this.#offer(id),
    };
    void environment().then((variables) => (this.#variables = variables));
  }

  /** The setting may name a runtime that does not exist. A new thread is then refused, rather than given to another agent. */
  get default(): string {
    const { pi, config, safe } = this.#options;
    return (!safe && (config.settings()["threads.defaultRuntime"] ?? process.env.TAU_RUNTIME_ADAPTER)) || pi.id;
  }

  /** The problems with settings that name runtimes which do not exist. */
  get problems(): string[] {
    const { config, safe } = this.#options;
    const ids = this.infos.map(({ id }) => id);
    const kinds = this.kinds.map(({ id }) => id);
    const unused = Object.keys(config.settings().runtimes).filter((id) => !safe && !ids.includes(id));
    return [
      ...(ids.includes(this.default) ? [] : [`The default runtime "${this.default}" is not one of ${ids.join(", ")}.`]),
      ...unused.map(
        (id) =>
          `The entry "${id}" in runtimes was ignored. It needs a lowercase id, "like" with one of ${kinds.join(", ")}, and a command if that has none.`,
      ),
    ];
  }

  get infos(): RuntimeInfo[] {
    const { id, label } = this.#options.pi;
    return [
      { id, label, kind: id, homeProviders: [] },
      ...this.#instances().map(({ id, label, program }) => ({
        id,
        label,
        kind: program.id,
        homeProviders: program.providers ?? [],
      })),
    ];
  }

  get kinds(): RuntimeKind[] {
    return this.#programs().map(({ program: { id, label, command, args = [], home, imports = false } }) => ({
      id,
      label,
      command,
      args,
      imports,
      homeVariable: home?.variable,
    }));
  }

  get(id: string): Runtime {
    return id === this.#options.pi.id ? this.#options.pi : this.agent(id);
  }

  agent(id: string): AgentRuntime {
    return new AgentRuntime(id, this.#deps);
  }

  values(): Runtime[] {
    return this.infos.map(({ id }) => this.get(id));
  }

  async settled(): Promise<void> {
    await Promise.all([this.#options.kits().in(undefined, { start: false }), this.#options.environment()]);
  }

  async followAllOutside(target: Omit<ImportTarget, "database">): Promise<void> {
    const byRuntime = Map.groupBy(restingConversations(this.#options.database), ({ runtime }) => runtime);
    if (byRuntime.size > 0) await this.settled();
    await Promise.all([...byRuntime].map(([id, threads]) => this.agent(id).followOutside(threads, target)));
  }

  async programs(): Promise<
    (Pick<AgentInstance, "id" | "label" | "program"> & { executable?: string; folder: string })[]
  > {
    const { environment, folders } = this.#options;
    await this.settled();
    const shell = await environment();
    return Promise.all(
      this.#instances().map(async (instance) => {
        const { id, label, program } = instance;
        const { executable } = await locate(instance, shell, folders);
        return { id, label, program, executable, folder: join(folders, id) };
      }),
    );
  }

  /** No program of the runtime starts until the kit that asks has ended the pause, or has stopped. */
  pause(id: string, kit: string, paused: boolean): void {
    const pause = this.#pauses.get(id);
    if (paused && pause && pause.kit !== kit) throw new Refusal("busy", `The extension ${pause.kit} has paused ${id}.`);
    if (paused) this.#pauses.set(id, pause ?? { ...Promise.withResolvers(), kit });
    else if (pause?.kit === kit && this.#pauses.delete(id)) pause.resolve();
  }

  kitsChanged(): void {
    const on = this.#options.kits().list.kits.filter(({ status }) => status === "on");
    for (const [id, { kit }] of this.#pauses)
      if (on.every(({ manifest }) => manifest.id !== kit)) this.pause(id, kit, false);
  }

  #programs(): { kit: string; program: AgentProgram }[] {
    return this.#options
      .kits()
      .list.kits.filter(({ status, project }) => status === "on" && project === undefined)
      .flatMap(({ manifest: { id: kit, runtimes = [] } }) => runtimes.map((program) => ({ kit, program })));
  }

  #instances(): AgentInstance[] {
    return instancesOf(this.#programs(), this.#options.config.settings().runtimes, this.#variables);
  }

  async #offer(id: string): Promise<{ instance: AgentInstance; kit: Kit }> {
    await Promise.all([this.settled(), this.#pauses.get(id)?.promise]);
    const instance = this.#deps.instance(id);
    const kits = await this.#options.kits().in(undefined, { start: false });
    const kit = kits.find((other) => other.package.manifest.id === instance?.kit);
    if (instance && kit) return { instance, kit };
    const why = this.#options.safe
      ? "Safe mode runs only Pi."
      : "Turn its extension on under Settings → Extensions, or add it again under Settings → Providers.";
    throw new Refusal("failed", `The agent ${id} is not available. ${why}`);
  }
}
