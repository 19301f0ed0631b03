import { waitingDevices } from "../../../machines/protocol/waiting-devices.ts";
import { type Directory, serve, type Served } from "../../../transports/served.ts";
import type { Authenticator } from "./authenticator.ts";
import type { ConnectionsOptions } from "./connections.ts";

/** The two actors that manage devices. The larger one is loaded on first use. */
export function connectionsDirectory(authenticator: Authenticator, options: ConnectionsOptions): Directory {
  let connections: Promise<Served> | undefined;
  return (path) =>
    path === waitingDevices.path
      ? serve(waitingDevices.protocol, {}, authenticator.waiting)
      : (connections ??= import("./connections.ts").then(({ serveConnections }) =>
          serveConnections(authenticator, options),
        ));
}
