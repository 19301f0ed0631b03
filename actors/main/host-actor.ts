// The actor at the address `host`.
import { homedir } from "node:os";
import { isDeepStrictEqual } from "node:util";
import { host, type HostInfo } from "../../machines/protocol/host.ts";
import { Feed } from "../../transports/feed.ts";
import { serve, type Served } from "../../transports/served.ts";
import { conversationsOf, importConversations, type ImportTarget } from "../host/agents/importer.ts";
import type { RuntimeList } from "../host/agents/runtimes.ts";
import type { AttachmentStore } from "../host/attachments.ts";
import type { SettingsService } from "../host/config/service.ts";
import type { HostCore } from "../host/core.ts";
import { examine, type DoctorOptions } from "../host/doctor.ts";
import type { IndexClient } from "../host/index-client.ts";
import { ProjectFiles } from "../host/project-files.ts";
import { Rebuilder } from "../host/rebuild.ts";
import type { Devices } from "../host/store/devices.ts";
import { completeFolder, resolveFolder } from "../system/folders.ts";

/** The delay lets the answer to a reload be sent first. */
const RESTART_DELAY_MS = 200;

type InfoFeed = Feed<HostInfo, HostInfo>;

/** `changed` publishes only what differs from the last time. */
export function hostInfoFeed(
  runtimes: RuntimeList,
  { version, safe, warnings }: Pick<HostInfo, "version" | "safe" | "warnings">,
): { feed: InfoFeed; changed: () => void } {
  const info = (): HostInfo => ({
    version,
    home: homedir(),
    runtimes: runtimes.infos,
    runtimeKinds: runtimes.kinds,
    runtimeProblems: runtimes.problems,
    defaultRuntime: runtimes.default,
    safe,
    warnings,
  });
  const feed = new Feed<HostInfo, HostInfo>(info);
  let published: HostInfo | undefined;
  const changed = (): void => {
    const now = info();
    if (!isDeepStrictEqual(now, published)) feed.publish((published = now));
  };
  return { feed, changed };
}

interface HostParts extends DoctorOptions {
  readonly index: IndexClient;
  readonly core: HostCore;
  readonly settings: SettingsService;
  readonly attachments: AttachmentStore;
  readonly devices: Devices;
  readonly cli: string;
  readonly quit: (options?: { restart: boolean }) => void;
}

export function serveHost(feed: InfoFeed, parts: HostParts): Served {
  const {
    world: { database },
    runtimes,
    index,
    kits,
    core,
    settings,
    attachments,
    devices,
    quit,
  } = parts;
  const environment = async (): Promise<NodeJS.ProcessEnv> => (await parts.shell).env;
  const files = new ProjectFiles(environment);
  const rebuilder = new Rebuilder(parts.cli);
  const restartOnceIdle = (): void => {
    const look = (): unknown => setTimeout(() => core.loaded.working || quit({ restart: true }), RESTART_DELAY_MS);
    core.list.feed.listen({ published: look, ended: look });
    look();
  };
  const importTarget: ImportTarget = {
    database,
    isBusy: (thread) => core.loaded.get(thread.id)?.resting === false || core.jobs.holds(thread),
    changed(id, isRewritten) {
      core.imported(id, isRewritten);
      index.stored(id);
    },
  };
  return serve(
    host.protocol,
    {
      "sign-in-code": () => devices.issueCode(),
      quit: () => void setImmediate(() => quit()),
      working: () => core.loaded.workingThreads.length,
      async reload() {
        const changed = await rebuilder.rebuild(await environment());
        settings.reload();
        await kits.reload();
        if (changed.host) restartOnceIdle();
        return { ...core.reloadRuntimes(), ...changed };
      },
      examine: ({ cwd }) => examine(parts, cwd),
      conversations: ({ runtime }) => conversationsOf(runtimes.agent(runtime), database),
      import: ({ runtime, conversations }) => importConversations(runtimes.agent(runtime), importTarget, conversations),
      folders: ({ prefix }) => completeFolder(prefix),
      files: ({ cwd, query }) => files.matching(resolveFolder(cwd), query),
      "files-named": ({ cwd, names, since }) => files.named(resolveFolder(cwd), names, since),
      upload: ({ attachment, bytes }) => attachments.store(attachment, bytes),
      "resolve-folder": ({ path }) => resolveFolder(path),
    },
    feed,
  );
}
