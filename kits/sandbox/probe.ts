import { messageOf } from "tau/kit";
import { services } from "tau/kit/host";
import type { KitHost } from "../common/host-api.ts";
import type { Limits } from "./messages.ts";
import { runSupervisor } from "./supervisor-process.ts";

const EMPTY: Limits = {
  writable: [],
  readOnly: [],
  hidden: [],
  hiddenGlobs: [],
  visible: [],
  links: [],
  hosts: [],
  localPorts: [],
  variables: {},
};

/** Starts an empty sandbox. Returns why that failed, with the remedy. */
export async function probe({ peer, signal }: KitHost, built: string): Promise<string | undefined> {
  const env = await peer.ask(services, "environment", {});
  const started = new AbortController();
  return runSupervisor(
    { commands: EMPTY, mounted: [], localServers: false },
    { built, env, signal: AbortSignal.any([signal, started.signal]), heard: () => started.abort() },
  ).then(() => undefined, messageOf);
}
