import { setTimeout as sleep } from "node:timers/promises";
import { isOpen, type Landing } from "../../kits/landing/protocol.ts";
import type { JobHost } from "./job-host.ts";

const PATIENCE_MS = Number(process.env.TAU_TEST_PATIENCE_MS ?? 120_000);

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
    for (const start = Date.now(); !life.dead; await sleep(2)) {
      if (Date.now() - start > PATIENCE_MS)
        throw new Error(`The landings never end: ${JSON.stringify([all, host.logged])}`);
      const isBusy = hasOpenWork();
      all = await landingsOf(host);
      if (!isBusy && !all.some(isOpen)) return;
    }
  };
  const following = follow();
  await host.untilCrash(following);
  if (!life.dead) await following;
  return all;
}
