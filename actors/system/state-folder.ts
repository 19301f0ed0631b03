import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod/mini";
import { isAlive } from "./process-trees.ts";
import { readIfValid } from "./small-file.ts";
import { stateLocation } from "./state-location.ts";

export interface StatePaths {
  readonly folder: string;
  readonly hostConfig: string;
  readonly kits: string;
  /** Lists the CLI parts of the installed kits that are on. */
  readonly cliParts: string;
  readonly lock: string;
  readonly hostFile: string;
  /** The service's definition, while one is installed. */
  readonly service: string;
  /** This file exists while a turn runs. A Tau of any version can tell from it whether the host may be stopped. */
  readonly working: string;
  readonly store: string;
  /** This file exists from a repair of the store until a command has reported it. */
  readonly repairNotice: string;
  readonly searchIndex: string;
  readonly log: string;
  readonly trash: string;
  readonly attachments: string;
  readonly temporary: string;
}

export function statePaths(): StatePaths {
  const folder = stateLocation();
  return {
    folder,
    hostConfig: join(homedir(), ".tau", "config.json"),
    kits: join(homedir(), ".tau", "kits"),
    cliParts: join(folder, "cli-parts.json"),
    lock: join(folder, "host.lock"),
    hostFile: join(folder, "host.json"),
    service: join(folder, "service.json"),
    working: join(folder, "host.working"),
    store: join(folder, "store.sqlite"),
    repairNotice: join(folder, "store.repair-notice"),
    searchIndex: join(folder, "search.sqlite"),
    log: join(folder, "host.log"),
    trash: join(folder, "trash"),
    attachments: join(folder, "attachments"),
    temporary: join(folder, "tmp"),
  };
}

const hostFile = z.object({
  pid: z.int().check(z.positive()),
  port: z.int(),
  token: z.string(),
  version: z.string(),
  /** The system's service manager runs it: a window adopts it, never stops it, and follows it to a restart. */
  service: z.optional(z.boolean()),
});
/** How a command finds the running host. The token is new with each host. */
export type HostFile = z.infer<typeof hostFile>;

export function originOf({ port }: Pick<HostFile, "port">): string {
  return `http://127.0.0.1:${port}`;
}

/** `undefined` unless the process that the file names is there. */
export function readHostFile({ hostFile: path }: StatePaths): HostFile | undefined {
  const found = readIfValid(path, hostFile);
  return found && isAlive(found.pid) ? found : undefined;
}

/** Whether the running host has a turn that its end would cut short. */
export function isWorking(paths: StatePaths): boolean {
  return existsSync(paths.working) && readHostFile(paths) !== undefined;
}
