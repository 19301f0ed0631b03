import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ActorTree } from "../../machines/inspection/actor-tree.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import type { RunningHost } from "../cli/context.ts";
import { Authenticator } from "../host/access/authenticator.ts";
import { connectionsDirectory } from "../host/access/directory.ts";
import { RuntimeList } from "../host/agents/runtimes.ts";
import { AttachedClients } from "../host/attached-clients.ts";
import { AttachmentStore } from "../host/attachments.ts";
import { Config } from "../host/config/config.ts";
import { lastGoodIn } from "../host/config/last-good.ts";
import { SettingsService } from "../host/config/service.ts";
import { HostCore } from "../host/core.ts";
import { Eraser } from "../host/erase/eraser.ts";
import type { IndexClient } from "../host/index-client.ts";
import { createListener, type Routes, staticPage } from "../host/listener.ts";
import { McpEndpoint } from "../host/mcp.ts";
import { NetworkAccess } from "../host/network/access.ts";
import { RunningKits } from "../host/platform/hooks.ts";
import { KitDeletions } from "../host/platform/kit-deletions.ts";
import { listenOnSavedPort } from "../host/port.ts";
import { SharedFiles } from "../host/shared-files.ts";
import { repairWarnings } from "../host/store/repair/report.ts";
import type { HostDependencies } from "../host/thread/dependencies.ts";
import { piLocations } from "../pi/locations.ts";
import { PiRuntime } from "../pi/runtime.ts";
import { realClock as clock } from "../system/clock.ts";
import { isFolder, resolveFolder } from "../system/folders.ts";
import { otherHosts } from "../system/host-activity.ts";
import { openLog } from "../system/log.ts";
import { loginEnvironment } from "../system/login-environment.ts";
import { TAG_VARIABLE } from "../system/process-tags.ts";
import { originOf, type StatePaths } from "../system/state-folder.ts";
import { whenPolling } from "../system/watchers.ts";
import { hostInfoFeed, serveHost } from "./host-actor.ts";
import { acceptClients } from "./host-clients.ts";
import { hostDirectory } from "./host-directory.ts";
import { trashFolderIn, claimFolder, leaveFolder, startSweeping, writeHostFile } from "./host-folder.ts";
import { scanAtStart, startIndex } from "./host-index.ts";
import { startKits } from "./host-kits.ts";
import { remoteHostsOf } from "./host-remote-hosts.ts";
import { restartHost, startService } from "./host-service.ts";
import { startStore } from "./host-store.ts";
import { startWindows } from "./host-windows.ts";
import type { Installation } from "./installation.ts";

export interface HostOptions {
  readonly paths: StatePaths;
  readonly installation: Installation;
  readonly port?: number;
  readonly safe: boolean;
  /** The system's service manager runs it. */
  readonly service?: boolean;
}

/** Runs the host in this process until it is told to quit. Returns `undefined` if the state folder has one already. */
export async function startHost({
  paths,
  installation,
  port: askedPort,
  safe,
  service = false,
}: HostOptions): Promise<RunningHost | undefined> {
  const tag = claimFolder(paths, installation.reaper);
  if (tag === undefined) return undefined;

  const log = openLog(paths.log);
  const logError = (message: string, error: unknown): void => log.error(message, { error });
  const locations = piLocations(process.env);
  const { database, keeper } = startStore({
    paths,
    locations,
    script: installation.storeWorker,
    tag,
    logError,
    core: () => core,
    restart: () => void quit(0, { restart: true }),
  });
  const repairs = repairWarnings(database);
  const warnings = [...repairs.warnings];
  const shell = loginEnvironment({ ...process.env, [TAG_VARIABLE]: `${tag}shell/` });
  void shell.then(({ problem }) => problem && log.warn(problem));
  void whenPolling.then((cause) => log.warn("The system has no file watches left, so Tau polls instead", { cause }));

  const environment = async (): Promise<NodeJS.ProcessEnv> => (await shell).env;
  const hooks: RunningKits = new RunningKits(() => kits, safe, logError);
  const mcp = new McpEndpoint(() => originOf({ port }), installation.version);
  // The folder it was started in may be deleted, and nothing can be spawned from there.
  process.chdir(paths.folder);
  const pi = new PiRuntime({
    locations,
    workerScript: installation.piWorker,
    safe,
    environment,
    tag,
    log,
    piParts: (cwd) => hooks.piParts(cwd),
    kits: (path) => kits.actorAt(path),
    partBroke: (part) => kits.piPartBroke(part),
  });
  const attachments = new AttachmentStore(paths.attachments);
  const shared = new SharedFiles(() => clock.now());
  const config = new Config({
    hostPath: paths.hostConfig,
    piAgentDir: locations.agentDir,
    watching: !safe && process.env.TAU_NO_WATCH !== "1",
    lastGood: lastGoodIn(database, logError),
  });
  const actors = new ActorTree();
  const runtimes: RuntimeList = new RuntimeList({
    pi,
    database,
    clock,
    config,
    environment,
    safe,
    kits: () => kits,
    inspect: actors.add,
    logError,
    folders: join(paths.folder, "runtimes"),
    tauVersion: installation.version,
    // This runs later, when the thread's row has changed too.
    changed: (thread) => void setImmediate(() => index.stored(thread)),
  });
  const world: HostDependencies = {
    database,
    clock,
    runtimes,
    settings: config.settings,
    attachments,
    isFolder,
    kits: hooks,
    kitAt: (id) => kits.actorAt(id),
    connectMcp: (source) => mcp.connect(source),
    otherHosts: otherHosts(paths.folder, logError),
    inspect: actors.add,
    logError,
  };
  const index: IndexClient = startIndex({
    world,
    core: () => core,
    paths,
    locations,
    script: installation.indexer,
    storeDamaged: (description) => keeper.foundDamage(description, false),
    log,
  });
  const eraser = new Eraser({ world, kits: new KitDeletions(world, () => kits), index, keeper, log: paths.log });
  const core: HostCore = new HostCore({
    world,
    index,
    bin: trashFolderIn(paths),
    eraser,
    resolveFolder,
    escalate: () => void quit(1),
  });

  const info = hostInfoFeed(runtimes, { version: installation.version, safe, warnings });
  const clients = new AttachedClients(actors.add);
  const windows = startWindows(world, { paths, cli: installation.cli });
  const network: NetworkAccess = new NetworkAccess({
    world,
    environment,
    folder: paths.folder,
    routes: () => routes,
    loopback: () => originOf({ port }),
  });
  const remoteHosts = remoteHostsOf({
    file: join(paths.folder, "machines.json"),
    clock,
    environment,
    inspect: actors.add,
    logError,
    identity: () => network.identity(),
  });
  const { kits, configChanged, resumeOpenWork } = startKits({
    world,
    core,
    pi,
    runtimes,
    listed() {
      queueMicrotask(info.changed);
      eraser.catchUp().catch((error: unknown) => logError("Telling kits of deleted threads failed", error));
    },
    hooks,
    config,
    paths,
    installation,
    environment,
    clients: clients.feed,
    windows,
    network,
    machines: remoteHosts.forKits,
    shared,
    safe,
    tag,
    log,
  });
  const adapter = process.env.TAU_RUNTIME_ADAPTER;
  if (adapter && !safe) {
    await runtimes.settled();
    const ids = runtimes.infos.map(({ id }) => id);
    if (!ids.includes(adapter))
      throw new Refusal("invalid", `TAU_RUNTIME_ADAPTER names ${adapter}, which is not one of ${ids.join(", ")}.`);
  }

  const authenticator = new Authenticator({ database, clock, logError });
  const { devices } = authenticator;
  const connectionsAt = connectionsDirectory(authenticator, {
    publishToken: (token) => publishToken(token),
    revoked: (device) => core.deviceRevoked(device),
    loopback: () => originOf({ port }),
    identity: () => network.identity(),
  });
  const asService = startService({ core, world, paths, cli: installation.cli, log });
  const settings = new SettingsService({
    config,
    alsoWatched: ["models.json", "auth.json", "keybindings.json"].map((name) => join(locations.agentDir, name)),
    changed() {
      configChanged();
      info.changed();
      core.settingsChanged();
      asService.settingsChanged();
    },
    failed: (error) => logError("Watching the config files failed", error),
  });
  const hostActor = serveHost(info.feed, {
    world,
    runtimes,
    paths,
    config,
    index,
    shell,
    kits,
    keeper,
    core,
    settings,
    attachments,
    devices,
    cli: installation.cli,
    quit: (options) => void quit(0, options),
  });
  const directory = hostDirectory({
    hostActor,
    core,
    kits,
    settings,
    network,
    actors,
    connectionsAt,
    remoteHostAt: remoteHosts.forOwner,
    service: asService.served,
    windows: windows.served,
  });
  const routes: Routes = {
    page: staticPage(installation.page, (address) => kits.fileFor(address)),
    shared,
    accept: acceptClients({ authenticator, directory, clients, windows, once: core.receipts.once, log }),
  };
  const server = createListener(routes, (request, response) => {
    mcp.handle(request, response).catch((error: unknown) => {
      logError("An MCP request failed", error);
      response.destroy();
    });
  });

  let quitting: Promise<never> | undefined;
  const quit = (code: number, { restart = false } = {}): Promise<never> =>
    (quitting ??= (async () => {
      log.info("The host is stopping");
      await core.jobs.drain();
      server.close();
      network.close();
      await Promise.allSettled([core.stop(), index.stop()]);
      await hooks.hostStopping();
      // `tau quit` waits for as long as a host says that it has a job.
      await keeper.stop(() => world.otherHosts.publish({ threads: [], jobs: [{ lock: paths.store }] }));
      world.otherHosts.publish({ threads: [], jobs: [] });
      leaveFolder(paths, tag);
      if (restart) restartHost(installation.cli, { safe, service });
      process.exit(code);
    })());

  const port: number = await listenOnSavedPort(server, database, askedPort, warnings);
  keeper.start();
  core.start();
  network.start();
  resumeOpenWork();
  scanAtStart(index, core, logError);
  startSweeping(paths, locations, logError);
  pi.keepSpare();

  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => void quit(0));
  process.on("unhandledRejection", (error) => logError("A promise failed unheard", error));
  process.on("uncaughtExceptionMonitor", (error) => logError("The host crashed", error));
  const publishToken = (token: string): void =>
    writeHostFile(paths, { pid: process.pid, port, token, version: installation.version, service });
  if (repairs.warnings.length > 0) writeFileSync(paths.repairNotice, "");
  repairs.shown();
  publishToken(authenticator.token);
  log.info("The host is listening", { port, safe, version: installation.version, warnings });
  return { origin: originOf({ port }), warnings, signInCode: () => devices.issueCode() };
}
