import { chmodSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { ActorTree } from "../../machines/inspection/actor-tree.ts";
import { HOST_TOKEN } from "../../machines/protocol/frames.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import type { Link } from "../../transports/link.ts";
import type { RunningHost } from "../cli/context.ts";
import { connectionsDirectory } from "../host/access/directory.ts";
import { Doorkeeper } from "../host/access/doorkeeper.ts";
import { RuntimeList } from "../host/agents/runtimes.ts";
import { AttachedClients } from "../host/attached-clients.ts";
import { AttachmentStore } from "../host/attachments.ts";
import { Config } from "../host/config/config.ts";
import { lastGoodIn } from "../host/config/last-good.ts";
import { SettingsService } from "../host/config/service.ts";
import { HostCore } from "../host/core.ts";
import { IndexClient } from "../host/index-client.ts";
import { createListener, type Routes, staticPage } from "../host/listener.ts";
import { takeLock } from "../host/lock.ts";
import { McpEndpoint } from "../host/mcp.ts";
import { NetworkAccess } from "../host/network/access.ts";
import { RunningKits } from "../host/platform/hooks.ts";
import { listenAsBefore } from "../host/port.ts";
import { SharedFiles } from "../host/shared-files.ts";
import { digest } from "../host/store/devices.ts";
import { openStore } from "../host/store/open.ts";
import type { World } from "../host/thread/surroundings.ts";
import { type Bin, TRASH_RETENTION_MS } from "../host/trash.ts";
import { piLocations } from "../pi/locations.ts";
import { PiRuntime } from "../pi/runtime.ts";
import { realClock as clock } from "../system/clock.ts";
import { isFolder, resolveFolder } from "../system/folders.ts";
import { openLog } from "../system/log.ts";
import { loginEnvironment } from "../system/login-environment.ts";
import { killTagged, startReaper, TAG_VARIABLE } from "../system/process-tags.ts";
import { type HostFile, originOf, type StatePaths } from "../system/state-folder.ts";
import { hostInfoFeed, serveHost } from "./host-actor.ts";
import { hostDirectory } from "./host-directory.ts";
import { startKits } from "./host-kits.ts";
import { otherMachines } from "./host-machines.ts";
import { startAnew, startService } from "./host-service.ts";
import { startWindows } from "./host-windows.ts";
import type { Installation } from "./installation.ts";

const SCAN_DELAY_MS = 1500;

export interface HostOptions {
  readonly paths: StatePaths;
  readonly installation: Installation;
  readonly port?: number;
  readonly safe: boolean;
  /** The system's service manager runs it. */
  readonly service?: boolean;
}

function binIn({ trash }: StatePaths): Bin {
  const pathOf = (id: string): string => join(trash, `${id}.jsonl`);
  const retentionMs = Number(process.env.TAU_THREAD_TRASH_RETENTION_MS) || TRASH_RETENTION_MS;
  return { retentionMs, pathOf, empty: (id) => rm(pathOf(id), { force: true }) };
}

/** Runs the host in this process until it is told to quit. Returns `undefined` if the state folder has one already. */
export async function startHost({
  paths,
  installation,
  port: askedPort,
  safe,
  service = false,
}: HostOptions): Promise<RunningHost | undefined> {
  mkdirSync(paths.folder, { recursive: true, mode: 0o700 });
  chmodSync(paths.folder, 0o700);
  if (!takeLock(paths.lock)) return undefined;
  rmSync(paths.hostFile, { force: true });

  // Before any journal is mended, nothing of an earlier host may be left to write to it.
  const folderTag = `${digest(realpathSync(paths.folder)).slice(0, 16)}/`;
  const tag = `${folderTag}${process.pid}-${Date.now()}/`;
  killTagged(folderTag);
  startReaper(installation.reaper, tag);

  const log = openLog(paths.log);
  const logError = (message: string, error: unknown): void => log.error(message, { error });
  const { database, setAside } = openStore(paths.store, clock.now());
  const warnings = setAside
    ? [
        `Tau's store was damaged and is set aside as ${setAside}. Pi's threads are intact. Queued prompts and other agents' transcripts are in that file, and deleted threads in ${paths.trash}.`,
      ]
    : [];
  const shell = loginEnvironment({ ...process.env, [TAG_VARIABLE]: `${tag}shell/` });
  void shell.then(({ problem }) => problem && log.warn(problem));

  const environment = async (): Promise<NodeJS.ProcessEnv> => (await shell).env;
  const hooks: RunningKits = new RunningKits(() => kits, safe);
  const mcp = new McpEndpoint(() => originOf({ port }), installation.version);
  const locations = piLocations(process.env);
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
    folders: join(paths.folder, "runtimes"),
    tauVersion: installation.version,
    // Later, when the thread's row has changed too.
    changed: (thread) => void setImmediate(() => index.stored(thread)),
  });
  const world: World = {
    database,
    clock,
    runtimes,
    settings: config.settings,
    attachments,
    isFolder,
    kits: hooks,
    kitAt: (id) => kits.actorAt(id),
    connectMcp: (source) => mcp.connect(source),
    inspect: actors.add,
    logError,
  };
  const index: IndexClient = new IndexClient({
    clock,
    inspect: (actor) => actors.add("indexer", actor),
    script: installation.indexer,
    setup: {
      store: paths.store,
      searchIndex: paths.searchIndex,
      roots: [locations.sessionsDir, locations.customSessionDir ?? []].flat(),
    },
    handlers: {
      listed: ({ ids, vanished }) => core.listed(ids, vanished),
      progressed: ({ scan }) => core.list.progressed(scan),
      failed: ({ message }) => log.error(`Indexing failed: ${message}`),
    },
    reportFailed: (error) => logError("A report from the indexer failed", error),
    childFailed: (_, error) => logError("The indexer failed", error),
    escalate: () => core.list.progressed(null),
  });
  const core = new HostCore({ world, index, bin: binIn(paths), resolveFolder, escalate: () => void quit(1) });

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
  const machines = otherMachines({
    file: join(paths.folder, "machines.json"),
    clock,
    environment,
    inspect: actors.add,
    identity: () => network.identity(),
  });
  const { kits, configChanged, takeUpOpenWork } = startKits({
    world,
    core,
    pi,
    runtimes,
    listed: () => queueMicrotask(info.changed),
    hooks,
    config,
    paths,
    installation,
    environment,
    clients: clients.feed,
    windows,
    network,
    machines: machines.forKits,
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
      throw new Refusal("invalid", `TAU_RUNTIME_ADAPTER names ${adapter}, which is none of ${ids.join(", ")}.`);
  }

  const door = new Doorkeeper({ database, clock, logError });
  const { devices } = door;
  const connectionsAt = connectionsDirectory(door, {
    publishToken: (token) => writeHostFile(token),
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
    machineAt: machines.forOwner,
    service: asService.served,
    windows: windows.served,
  });
  const routes: Routes = {
    page: staticPage(installation.page, (address) => kits.fileFor(address)),
    shared,
    accept: (channel, signedIn, arrival) => {
      const link: Link = door.accept(channel, arrival, {
        directory,
        signedIn(session, claim, { device }) {
          signedIn();
          clients.add(session, claim);
          if (device === HOST_TOKEN) windows.add(session, claim, link);
        },
        once: core.receipts.once,
        failed: (error) => logError("A request failed", error),
        // Strangers could push everything else out of the log.
        closed: (fault) => fault && arrival.trust === "loopback" && log.warn(`A connection was closed: ${fault}`),
      });
    },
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
      server.close();
      network.close();
      await Promise.allSettled([core.stop(), index.stop()]);
      killTagged(tag);
      rmSync(paths.hostFile, { force: true });
      if (restart) startAnew(installation.cli, { safe, service });
      process.exit(code);
    })());

  const port: number = await listenAsBefore(server, database, askedPort, warnings);
  core.start();
  network.start();
  takeUpOpenWork();
  // The first page gets the processor before the scan does, but it needs some threads to show.
  if (core.list.page(1).rows.length === 0) index.glance();
  setTimeout(
    () => void index.catchUp("listing").catch((error: unknown) => logError("The first scan failed", error)),
    SCAN_DELAY_MS,
  );
  pi.keepSpare();

  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => void quit(0));
  process.on("unhandledRejection", (error) => logError("A promise failed unheard", error));
  process.on("uncaughtExceptionMonitor", (error) => logError("The host crashed", error));
  const writeHostFile = (token: string): void => {
    const hostFile: HostFile = { pid: process.pid, port, token, version: installation.version, service };
    writeFileAtomic.sync(paths.hostFile, JSON.stringify(hostFile), { mode: 0o600, fsync: false });
  };
  writeHostFile(door.token);
  log.info("The host is listening", { port, safe, version: installation.version, warnings });
  return { origin: originOf({ port }), warnings, signInCode: () => devices.issueCode() };
}
