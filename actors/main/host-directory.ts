import type { ActorTree } from "../../machines/inspection/actor-tree.ts";
import { host } from "../../machines/protocol/host.ts";
import { kits as kitList } from "../../machines/protocol/kits.ts";
import { windowParts } from "../../machines/protocol/window-parts.ts";
import type { Directory, Served } from "../../transports/served.ts";
import type { SettingsService } from "../host/config/service.ts";
import type { HostCore } from "../host/core.ts";
import { serveInspector } from "../host/inspector.ts";
import type { NetworkAccess } from "../host/network/access.ts";
import type { Kits } from "../host/platform/kits.ts";
import { resolveFolder } from "../system/folders.ts";

interface HostActors {
  readonly hostActor: Served;
  readonly core: HostCore;
  readonly kits: Kits;
  readonly settings: SettingsService;
  readonly network: NetworkAccess;
  readonly actors: ActorTree;
  readonly connectionsAt: Directory;
  readonly remoteHostAt: Directory;
  readonly service: Served;
  readonly windows: Served;
}

export function hostDirectory(addressees: HostActors): Directory {
  const { hostActor, core, kits, settings, network, actors, connectionsAt, remoteHostAt, service, windows } =
    addressees;
  const inspector = serveInspector(actors);
  return (path, caller) => {
    const [, kind, rest = ""] = /^([^/]*)\/?(.*)$/s.exec(path) ?? [];
    if (path === host.path) return hostActor;
    if (path === kitList.path) return kits.served;
    if (kind === "machine" || kind === "machines") return remoteHostAt(path, caller);
    if (path === "connections" || path === "waiting-devices") return connectionsAt(path);
    if (path === "network") return network.actor();
    if (path === "service") return service;
    if (path === windowParts.path) return windows;
    if (kind === "inspector") return inspector();
    if (kind === "settings") {
      // A Read-only device learns nothing about folders outside projects, not even whether they exist.
      const isHidden = caller?.access === "read" && core.list.projects().every((project) => project.path !== rest);
      return settings.at(rest === "" || isHidden ? undefined : resolveFolder(rest));
    }
    if (kind !== "kit") return core.directory(path, caller);
    // A kit is not told about a revoke that happened before it started.
    return kits.actorAt(rest).then((actor) => (core.senderOf({ caller }), actor));
  };
}
