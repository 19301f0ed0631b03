// What a kit needs to keep a browser that agents drive away from this host.
import { subscribe } from "node:diagnostics_channel";
import type { IncomingHttpHeaders } from "node:http";
import type { Server } from "node:net";

const servers = new Set<Server>();
const mark = `Tau/${crypto.randomUUID().slice(0, 8)}`;

// Node reports every listener of this process, so none can be forgotten here.
subscribe("tracing:net.server.listen:asyncEnd", (message) => {
  const { server } = message as { server: Server };
  servers.add(server.once("close", () => servers.delete(server)));
});

export function ownListeners(): { ports: number[]; mark: string } {
  const addresses = [...servers].map((server) => server.address());
  return { ports: addresses.flatMap((address) => (address && typeof address === "object" ? address.port : [])), mark };
}

/** Recognizes requests by routes that no port reveals, such as a reverse proxy or a tunnel. */
export function isFromAgentBrowser(headers: IncomingHttpHeaders): boolean {
  return headers["user-agent"]?.includes(mark) ?? false;
}
