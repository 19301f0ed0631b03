import { whyNot } from "../../machines/protocol/actor.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import type { Directory } from "../../transports/served.ts";
import type { RemoteHosts, RemoteHostsOptions } from "../host/remote-hosts/remote-hosts.ts";

/** `machines` and `machine/<id>/…`, loaded on first use. */
export function remoteHostsOf(options: RemoteHostsOptions): { forOwner: Directory; forKits: Directory } {
  let loaded: Promise<RemoteHosts> | undefined;
  const load = (): Promise<RemoteHosts> =>
    (loaded ??= import("../host/remote-hosts/remote-hosts.ts").then(({ RemoteHosts }) => new RemoteHosts(options)));
  return {
    async forOwner(path, caller) {
      // Access is checked before the lookup, which would tell a device which remote hosts exist.
      const reason = whyNot(caller?.access ?? "read", "owner");
      if (reason) throw new Refusal("forbidden", reason);
      return (await load()).actorAt("owner", path);
    },
    forKits: async (path) => (await load()).actorAt("companion", path),
  };
}
