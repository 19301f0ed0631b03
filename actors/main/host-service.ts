// The host's side of `tau service` and of keeping the computer awake. Most of it is loaded on first use.
import { spawn } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import type { AnyActor } from "xstate";
import { service } from "../../machines/protocol/service.ts";
import { serve, type Served } from "../../transports/served.ts";
import type { HostCore } from "../host/core.ts";
import type { HostDependencies } from "../host/thread/dependencies.ts";
import type { Service } from "../service/service.ts";
import type { Log } from "../system/log.ts";
import { AS_NODE } from "../system/own-node.ts";
import { ON_WINDOWS } from "../system/process-trees.ts";
import type { StatePaths } from "../system/state-folder.ts";

/** Any exit code but 0 makes the service start the host again. */
const RESTART_EXIT_CODE = 75;

interface ServiceOptions {
  readonly core: HostCore;
  readonly world: HostDependencies;
  readonly paths: StatePaths;
  readonly cli: string;
  readonly log: Log;
}

export function startService({ core, world, paths, cli, log }: ServiceOptions): {
  served: Served;
  settingsChanged: () => void;
} {
  let marked = false;
  let awake: Promise<AnyActor> | undefined;
  let awakeProblem: string | undefined;
  const startKeepingAwake = async (): Promise<AnyActor> => {
    const actor = (await import("../service/keep-awake.ts")).keepAwake((reason) => {
      awakeProblem = reason;
      if (reason) log.warn(`The machine is not kept awake: ${reason}`);
    });
    world.inspect("keep-awake", actor);
    return actor;
  };
  const updateAwake = (): void => {
    const wanted = marked && world.settings()["threads.keepAwake"];
    if (wanted) awake ??= startKeepingAwake();
    void awake?.then((actor) => actor.send({ type: wanted ? "wanted" : "unwanted" }));
  };
  const noteWork = (): void => {
    if (marked === core.loaded.working) return;
    marked = !marked;
    updateAwake();
    try {
      if (marked) writeFileSync(paths.working, "");
      else rmSync(paths.working, { force: true });
    } catch (error) {
      world.logError(`${paths.working} could not be written`, error);
    }
  };
  rmSync(paths.working, { force: true });
  core.list.feed.listen({ published: noteWork, ended: noteWork });

  const load = async (): Promise<Service> => new (await import("../service/service.ts")).Service({ paths, cli });
  const served = serve(service.protocol, {
    status: async () => ({ ...(await (await load()).status()), awakeProblem }),
    install: async (options) => (await load()).install(options),
    uninstall: async () => (await load()).uninstall(),
    "allow-sandbox": async () => {
      await (await load()).allowSandbox("pkexec");
    },
  });
  return { served, settingsChanged: updateAwake };
}

/** Ends this process, and has the host start again from the files that `cli` now holds. */
export function restartHost(cli: string, flags: { safe: boolean; service: boolean }): never {
  const args = [cli, "host", ...(flags.safe ? ["--safe"] : []), ...(flags.service ? ["--service"] : [])];
  const env = { ...process.env, ...AS_NODE };
  // The new host replaces this process, so that it keeps its terminal or its service. Windows cannot do that.
  if (!ON_WINDOWS) process.execve?.(process.execPath, [process.execPath, ...args], env);
  else if (!flags.service) spawn(process.execPath, args, { env, detached: true, stdio: "ignore" });
  process.exit(flags.service ? RESTART_EXIT_CODE : 0);
}
