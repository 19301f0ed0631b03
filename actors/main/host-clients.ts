import { HOST_TOKEN } from "../../machines/protocol/frames.ts";
import type { Link } from "../../transports/link.ts";
import type { Directory } from "../../transports/served.ts";
import type { Authenticator } from "../host/access/authenticator.ts";
import type { AttachedClients } from "../host/attached-clients.ts";
import type { HostCore } from "../host/core.ts";
import type { Routes } from "../host/listener.ts";
import type { Windows } from "../host/platform/windows.ts";
import type { Log } from "../system/log.ts";

interface ClientDependencies {
  readonly authenticator: Authenticator;
  readonly directory: Directory;
  readonly clients: AttachedClients;
  readonly windows: Windows;
  readonly once: HostCore["receipts"]["once"];
  readonly log: Log;
}

export function acceptClients({
  authenticator,
  directory,
  clients,
  windows,
  once,
  log,
}: ClientDependencies): Routes["accept"] {
  return (channel, signedIn, arrival) => {
    const link: Link = authenticator.accept(channel, arrival, {
      directory,
      signedIn(session, claim, { device }) {
        signedIn();
        clients.add(session, claim);
        if (device === HOST_TOKEN) windows.add(session, claim, link);
      },
      once,
      failed: (error) => log.error("A request failed", { error }),
      // Unauthenticated connections could push everything else out of the log.
      closed: (fault) => fault && arrival.trust === "loopback" && log.warn(`A connection was closed: ${fault}`),
    });
  };
}
