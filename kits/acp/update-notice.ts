import type { Workbench } from "tau/kit/view";
import { antigravityServer } from "./protocol.ts";

const ANNOUNCED = "tau.acp.announced-release";

/** Says once on each device that a newer server is known. */
export async function announceUpdate({ toast, peer, storage, navigation }: Workbench): Promise<void> {
  const version = await peer.ask(antigravityServer, "newer-version", {});
  if (version === undefined || storage.get(ANNOUNCED) === version) return;
  storage.set(ANNOUNCED, version);
  toast(`Antigravity ${version} is available.`, {
    action: { label: "Show", run: () => navigation.openRuntimeCard("antigravity") },
  });
}
