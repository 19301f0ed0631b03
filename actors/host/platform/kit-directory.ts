// What a kit's parts can reach of the host.
import { homedir } from "node:os";
import { usageOf } from "../../../machines/host/usage.ts";
import { covers, type Permission } from "../../../machines/kit/permissions.ts";
import type { Access } from "../../../machines/protocol/actor.ts";
import { part } from "../../../machines/protocol/kit-part.ts";
import { clients, SERVICE_NEEDS, services } from "../../../machines/protocol/kit-services.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { withVariables } from "../../../machines/protocol/tools.ts";
import type { Feed } from "../../../transports/feed.ts";
import { type Directory, type Handlers, serve, type Served } from "../../../transports/served.ts";
import { resolveFolder } from "../../system/folders.ts";
import { findProgram } from "../../system/programs.ts";
import { listBackgroundCommands } from "../../system/runtime-processes.ts";
import { projectOf, worktreeRootOf } from "../../system/worktree-folders.ts";
import { AgentRuntime } from "../agents/runtime.ts";
import type { Jobs } from "../jobs/jobs.ts";
import { ownListeners } from "../own-listeners.ts";
import { Devices } from "../store/devices.ts";
import { ThreadTable } from "../store/thread-table.ts";
import { spendingSince } from "../store/transcripts.ts";
import type { HostDependencies, ThreadDependencies } from "../thread/dependencies.ts";
import type { RunningKits } from "./hooks.ts";
import type { Kits } from "./kits.ts";
import type { KitRecords } from "./records.ts";

type ServiceHandlers = Handlers<typeof services.protocol>;

export interface KitDirectoryOptions extends Pick<
  ServiceHandlers,
  "journals" | "is-trusted" | "import-thread" | "complete" | "programs" | "processes"
> {
  readonly pauseRuntime: (kit: string, pause: { runtime: string; paused: boolean }) => Promise<void>;
  readonly setStatus: (kit: string, change: Parameters<ServiceHandlers["set-status"]>[0]) => void;
  readonly isCovered: ThreadDependencies["isCovered"];
  readonly world: HostDependencies;
  readonly kits: () => Kits;
  readonly hooks: RunningKits;
  readonly jobs: Jobs;
  readonly records: KitRecords;
  readonly piAgentDir: string;
  readonly publishEndpoints: (kit: string, endpoints: { url: string; label: string }[] | null) => Promise<string>;
  readonly shareFile: (path: string, mime: string) => Promise<string>;
  readonly stateFolder: string;
  readonly builtFolder: string;
  readonly environment: () => Promise<NodeJS.ProcessEnv>;
  readonly terminalEnvironment: (env: NodeJS.ProcessEnv) => Promise<NodeJS.ProcessEnv>;
  /** Threads and models. */
  readonly core: Directory;
  /** The remote hosts, reached as their companion device. */
  readonly machines: Directory;
  readonly configChanges: Feed<number, number>;
  readonly clients: Feed<string[], string[]>;
}

function missingPermission(permission: Permission): Refusal {
  return new Refusal(
    "forbidden",
    `That needs the permission "${permission}", which the kit's manifest does not ask for.`,
  );
}

/** Wraps an actor so that it refuses each event for which `refusalFor` returns a refusal. */
function guarded(
  { protocol, handlers, feed }: Served,
  refusalFor: (type: string, access: Access) => Refusal | undefined,
): Served {
  const checked = Object.entries(protocol.messages).map(([type, { access }]): [string, Served["handlers"][string]] => [
    type,
    (payload, envelope) => {
      const refusal = refusalFor(type, access);
      if (refusal) throw refusal;
      return handlers[type]?.(payload, envelope);
    },
  ]);
  return { protocol, feed, handlers: Object.fromEntries(checked) };
}

function servicesFor(id: string, options: KitDirectoryOptions): ServiceHandlers {
  const { world, kits, hooks, records, environment } = options;
  const withMedia = async () => (await kits().in(undefined)).filter(({ link }) => link?.offers?.media);
  const settingsOf = (kit: string, cwd?: string): Record<string, unknown> => {
    const own = Object.entries(world.settings(cwd).kitSettings).filter(([name]) => name.startsWith(`${kit}/`));
    return Object.fromEntries(own.map(([name, value]) => [name.slice(kit.length + 1), value]));
  };
  const environmentIn = async (cwd?: string, sandboxedThread?: string): Promise<NodeJS.ProcessEnv> =>
    withVariables(await environment(), cwd === undefined ? {} : await hooks.variables(cwd, sandboxedThread));
  return {
    settings: ({ cwd }) => settingsOf(id, cwd),
    "settings-of": ({ kit, cwd }) => settingsOf(kit, cwd),
    stored: ({ key }) => records.value(id, key),
    "stored-under": ({ prefix }) => records.valuesUnder(id, prefix),
    store: ({ key, value }) => records.store(id, key, value),
    "set-status": (change) => options.setStatus(id, change),
    policy: ({ cwd }) => hooks.policy(cwd),
    "is-trusted": options["is-trusted"],
    journals: options.journals,
    spending: ({ since }) => spendingSince(world.database, since),
    programs: options.programs,
    async "program-launch"({ runtime: wanted }) {
      const runtime = world.runtimes.get(wanted);
      if (!(runtime instanceof AgentRuntime))
        throw new Refusal("invalid", `${runtime.label} is not a separate program.`);
      const { executable, args, env, cwd } = (await runtime.startFor()).launch;
      return { executable, args, env, cwd };
    },
    "pause-runtime": (pause) => options.pauseRuntime(id, pause),
    prices: ({ cwd }) => world.settings(cwd).modelPrices,
    costs({ cwd, runtime, rows }) {
      const isKnown = world.runtimes.values().some((known) => known.id === runtime);
      const isCovered = (model: string): boolean => isKnown && options.isCovered(runtime, model);
      const { modelPrices } = world.settings(cwd);
      return rows.map(({ model, spent }) =>
        usageOf({ turns: 0, byModel: new Map([[model, spent]]) }, modelPrices, isCovered),
      );
    },
    "import-thread": options["import-thread"],
    complete: options.complete,
    "find-command": async ({ name }) => findProgram(name, await environment()) ?? null,
    environment: ({ cwd, thread }) =>
      environmentIn(cwd, cwd && new ThreadTable(world.database).sandboxed(cwd, thread)?.id),
    async sandbox({ cwd, thread: id }) {
      const thread = new ThreadTable(world.database).sandboxed(cwd, id);
      if (!thread) return undefined;
      const own = [thread.cwd, ...thread.addedFolders];
      const isScratch = projectOf(cwd) !== cwd && !own.some((folder) => worktreeRootOf(folder) === worktreeRootOf(cwd));
      const folders = isScratch ? [cwd] : own;
      return (await hooks.openSandbox({ thread: thread.id, folders, forTurn: false, isScratch })).command;
    },
    "files-written": ({ paths }) => hooks.notifyObservers({ type: "files-written", paths }),
    "run-job": (order) =>
      // Prefixed, so that no kit can join or answer another's job.
      options.jobs.run({ ...order, id: `${id} ${order.id}`, kit: id }, async () =>
        (await kits().linkTo(id)).peer.ask(part, "plan-job", { id: order.id }),
      ),
    processes: options.processes,
    "background-commands": listBackgroundCommands,
    "terminal-used": (use) => hooks.notifyObservers({ type: "terminal-used", ...use }),
    "log-error": ({ message, error }) => world.logError(`${message} (${id})`, error),
    "share-file": ({ path, mime }) => options.shareFile(path, mime),
    "terminal-environment": async ({ cwd }) => options.terminalEnvironment(await environmentIn(cwd)),
    devices: () => new Devices(world.database, world.clock).list().map((device) => device.id),
    "resolve-folder": ({ path }) => resolveFolder(path),
    folders: () => ({
      home: homedir(),
      piAgent: options.piAgentDir,
      state: options.stateFolder,
      built: options.builtFolder,
    }),
    "secret-sources": async ({ folders }) => ({
      home: homedir(),
      piAgent: options.piAgentDir,
      state: options.stateFolder,
      environments: [await environment(), ...Object.values(world.settings().runtimes).map(({ env = {} }) => env)],
      globs: folders.flatMap((folder) => world.settings(folder)["access.secrets"]),
    }),
    "publish-endpoints": ({ endpoints }) => options.publishEndpoints(id, endpoints),
    "own-listeners": ownListeners,
    async "list-media"({ thread }) {
      const lists = (await withMedia()).map(async ({ link, package: { manifest } }) =>
        ((await link?.peer.ask(part, "list-media", { thread })) ?? []).map((item) => ({ ...item, kit: manifest.id })),
      );
      return (await Promise.allSettled(lists)).flatMap((list) => (list.status === "fulfilled" ? list.value : []));
    },
    async "read-media"({ kit, ...wanted }) {
      const link = (await withMedia()).find((other) => other.package.manifest.id === kit)?.link;
      if (!link) throw new Refusal("not-found", `No kit ${kit} offers media.`);
      return link.peer.ask(part, "read-media", wanted);
    },
  };
}

export function directoryForKits(
  options: KitDirectoryOptions,
): (id: string, permissions: readonly Permission[]) => Directory {
  return (id, permissions) => {
    const has = (needed: Permission): boolean => covers(permissions, needed);
    const unless = (needed: Permission | null): Refusal | undefined =>
      needed && !has(needed) ? missingPermission(needed) : undefined;
    const own = guarded(serve(services.protocol, servicesFor(id, options), options.configChanges), (type) =>
      unless(SERVICE_NEEDS[type as keyof typeof SERVICE_NEEDS]),
    );
    const demand = (needed: Permission): void => {
      if (!has(needed)) throw missingPermission(needed);
    };
    return async (path) => {
      if (path === services.path) return own;
      if (path === clients.path) return (demand("clients"), serve(clients.protocol, {}, options.clients));
      if (/^machine(s$|\/)/.test(path)) return (demand("machines"), options.machines(path));
      // Bundled kits share the host's process, so a link between them gives neither a new power.
      if (path.startsWith("kit/") && options.kits().isBundled(id)) return options.kits().actorAt(path.slice(4));
      if (!/^(threads$|thread\/|models\/)/.test(path)) throw new Refusal("forbidden", `A kit cannot reach ${path}.`);
      if (!(path.startsWith("models/") && has("models"))) demand("threads:read");
      return guarded(await options.core(path), (_, access) =>
        access === "read" ? undefined : unless("threads:write"),
      );
    };
  };
}
