import { setTimeout as sleep } from "node:timers/promises";
import { isOpen, type Landing } from "../../kits/landing/protocol.ts";
import type { JobHost } from "./job-host.ts";

export async function landingsOf(host: JobHost): Promise<Landing[]> {
  return (await host.kit("tau.landing")).actorAt("").feed.snapshot();
}

/** Starts the kit as a host with open work does, and resolves once that work is done or the host has crashed. */
export async function landingsOver(host: JobHost): Promise<Landing[]> {
  const hasOpenWork = () =>
    host.machine.database.all("SELECT 1 FROM kit_values WHERE kit = 'tau.landing' AND key = 'open-work'").length > 0;
  const { life } = host;
  let all: Landing[] = [];
  const follow = async () => {
    for (; !life.dead; await sleep(2)) {
      const isBusy = hasOpenWork();
      all = await landingsOf(host);
      if (!isBusy && !all.some(isOpen)) return;
    }
  };
  await host.untilCrash(follow());
  return all;
}
