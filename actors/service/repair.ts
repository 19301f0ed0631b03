import { waitFor } from "xstate";
import { createActorWith } from "../../machines/effects.ts";
import { serviceRepairMachine } from "../../machines/service/repair.ts";
import { isOlder } from "../../machines/versions.ts";
import { openLog } from "../system/log.ts";
import { isWorking, readHostFile, type StatePaths } from "../system/state-folder.ts";
import { Service } from "./service.ts";

interface Copy {
  readonly paths: StatePaths;
  readonly cli: string;
  readonly version: string;
}

/** Repairs a service that runs another version than this copy of Tau. Returns a message if the user should know. */
export async function repairService(copy: Copy): Promise<string | undefined> {
  const { paths, version } = copy;
  const service = new Service(copy);
  const old = readHostFile(paths)?.version ?? version;
  // An older copy leaves a newer one's service alone, or the two would take it from each other for ever.
  if (!service.definition || !(isOlder(old, version) || service.definition.cli === copy.cli)) return undefined;

  const restart = async (): Promise<void> => {
    const before = readHostFile(paths)?.pid;
    await service.act("restart");
    await service.host(before);
  };
  const actor = createActorWith(serviceRepairMachine, {
    look(report) {
      const isCurrent = readHostFile(paths)?.version === version;
      report({ type: isCurrent ? "found.current" : isWorking(paths) ? "found.working" : "found.other" });
      return () => {};
    },
    restart,
    rewrite: () => service.rewrite().then(restart),
  }).start();
  const ended = await waitFor(actor, ({ status }) => status === "done");
  if (ended.matches("current")) return `The service has gone from Tau ${old} to ${version}.`;
  return ended.matches("postponed")
    ? `The service stays on Tau ${old} while a turn runs.`
    : `The service could not be moved from Tau ${old} to ${version}. \`tau service install\` says why.`;
}

/** Has the service start the host, if one is installed. Returns whether a host then runs. */
export async function wakeService(copy: Copy): Promise<boolean> {
  const service = new Service(copy);
  try {
    await service.act("start");
    await service.host();
    return true;
  } catch (error) {
    const log = openLog(copy.paths.log);
    log.error("The service could not start the host", { error });
    // The caller then starts its own host, which reports any fault of Tau. The service must not stop that host.
    await service
      .act("stop")
      .catch((cause: unknown) => log.error("The service could not be stopped", { error: cause }));
    return false;
  }
}
