import { dirname, join } from "node:path";
import { manifest } from "../../machines/kit/manifest.ts";
import { OPEN_WORK } from "../../machines/protocol/kit-services.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { Feed } from "../../transports/feed.ts";
import type { Directory } from "../../transports/served.ts";
import type { RuntimeList } from "../host/agents/runtimes.ts";
import type { Config } from "../host/config/config.ts";
import type { HostCore } from "../host/core.ts";
import type { NetworkAccess } from "../host/network/access.ts";
import type { RunningKits } from "../host/platform/hooks.ts";
import { directoryForKits } from "../host/platform/kit-directory.ts";
import { Kits } from "../host/platform/kits.ts";
import { KitRecords } from "../host/platform/records.ts";
import type { Windows } from "../host/platform/windows.ts";
import type { SharedFiles } from "../host/shared-files.ts";
import { ThreadTable } from "../host/store/thread-table.ts";
import type { HostDependencies } from "../host/thread/dependencies.ts";
import { withPiBridge } from "../pi/bridge/terminal-environment.ts";
import type { PiRuntime } from "../pi/runtime.ts";
import type { Log } from "../system/log.ts";
import { processTagsOf } from "../system/runtime-processes.ts";
import type { StatePaths } from "../system/state-folder.ts";
import { listTagged } from "../system/tagged-processes.ts";
import { bundledPart } from "./bundled.ts";
import type { Installation } from "./installation.ts";

const MANIFESTS = import.meta.glob("../../kits/*/tau-extension.json", { eager: true, import: "default" });
const HOST_PARTS = import.meta.glob("../../kits/*/host.ts", { import: "default" });

export interface KitWiring {
  readonly world: HostDependencies;
  readonly core: HostCore;
  readonly pi: PiRuntime;
  readonly runtimes: RuntimeList;
  readonly listed: () => void;
  readonly hooks: RunningKits;
  readonly config: Config;
  readonly paths: StatePaths;
  readonly installation: Installation;
  readonly environment: () => Promise<NodeJS.ProcessEnv>;
  readonly clients: Feed<string[], string[]>;
  readonly machines: Directory;
  readonly network: NetworkAccess;
  readonly shared: SharedFiles;
  readonly windows: Windows;
  readonly safe: boolean;
  readonly tag: string;
  readonly log: Log;
}

export function startKits(wiring: KitWiring): { kits: Kits; configChanged: () => void; resumeOpenWork: () => void } {
  const { world, core, pi, hooks, config, paths, installation, environment, clients, safe, tag, log } = wiring;
  const { runtimes, listed } = wiring;
  const isWorking = (runtime: string): boolean => core.loaded.on(runtime).some(({ resting }) => !resting);
  const records = new KitRecords(world.database);
  let revision = 0;
  const configChanges = new Feed<number, number>(() => revision);
  const directoryFor = directoryForKits({
    world,
    hooks,
    records,
    environment,
    terminalEnvironment: (env) => withPiBridge(env, join(paths.folder, "pi-bridge"), dirname(installation.cli)),
    configChanges,
    clients,
    machines: wiring.machines,
    publishEndpoints: async (kit, endpoints) => (await wiring.network.load()).publish(kit, endpoints),
    shareFile: (path, mime) => wiring.shared.share(path, mime),
    kits: () => kits,
    core: core.directory,
    jobs: core.jobs,
    setStatus: (kit, change) => core.setStatus(kit, change),
    processes: ({ threads }) =>
      Promise.all(threads.map(async (thread) => (await Promise.all(processTagsOf(thread).map(listTagged))).flat())),
    piAgentDir: config.options.piAgentDir,
    stateFolder: paths.folder,
    builtFolder: dirname(installation.cli),
    "is-trusted": ({ cwd }) => config.levels(cwd).trusted === true,
    journals: () => new ThreadTable(world.database).journals(),
    isCovered: core.isCovered,
    "import-thread": (session) => core.importThread(session),
    programs: async () => (await runtimes.programs()).map((found) => ({ ...found, working: isWorking(found.id) })),
    async pauseRuntime(kit, { runtime, paused }) {
      if (paused && isWorking(runtime))
        throw new Refusal("busy", `A turn of ${runtimes.get(runtime).label} is running.`);
      runtimes.pause(runtime, kit, paused);
      if (paused) await Promise.all(core.loaded.on(runtime).map(({ backend }) => backend.close()));
    },
    complete: (request) => pi.complete(request),
  });
  const kits: Kits = new Kits({
    bundled: Object.values(MANIFESTS).map((json) => manifest.parse(json)),
    installed: paths.kits,
    cliPartsFile: paths.cliParts,
    saveCopy: async (folder, title) =>
      (await import("../kit/git/save-folder.ts")).saveFolder(paths.folder, folder, title),
    builds: join(paths.folder, "kits"),
    runner: installation.kitProcess,
    clock: world.clock,
    inspect: world.inspect,
    loadBundled: (id) => bundledPart(id, HOST_PARTS),
    disabled: () => config.settings()["extensions.disabled"],
    enabled: () => config.settings()["extensions.enabled"],
    setDisabled: (ids) =>
      config.write(undefined, "host", { key: "extensions.disabled" }, ids.length > 0 ? ids : undefined),
    watching: () => config.watching,
    changed: () => core.settingsChanged(),
    listed() {
      runtimes.kitsChanged();
      core.kitsChanged();
      wiring.network.kitsChanged((id) =>
        kits.list.kits.some((kit) => kit.manifest.id === id && ["starting", "on"].includes(kit.status)),
      );
      listed();
    },
    windows: wiring.windows,
    records,
    environment,
    directoryFor,
    safe,
    tag,
    log,
  });
  return {
    kits,
    resumeOpenWork() {
      // A kit that is switched off resumes its work when it is on again.
      for (const id of records.kitsWith(OPEN_WORK))
        kits
          .actorAt(id)
          .catch(Refusal.ignore("not-found"))
          .catch((error: unknown) => world.logError(`The extension ${id} could not take up its open work`, error));
    },
    configChanged() {
      kits.settingsChanged();
      configChanges.publish(++revision);
    },
  };
}
