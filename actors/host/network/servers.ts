// The servers other than the loopback one. They serve the page and the link, but never `/mcp`.
import type { IncomingMessage, Server } from "node:http";
import type { Server as SecureServer } from "node:https";
import { isIP, type Socket } from "node:net";
import { createSecureContext, type SecureContext, type TLSSocket } from "node:tls";
import type { ListenerEvent } from "../../../machines/host/network/listener.ts";
import { type Binding, isInTailnetRange, nameOf } from "../../../machines/host/network/plan.ts";
import { type Arrival, HOST_KEY_NAME } from "../../../machines/protocol/network.ts";
import { pinOf } from "../../system/key-pin.ts";
import { type Routes, route } from "../listener.ts";
import type { KeyPair } from "./certificates.ts";
import { UnauthenticatedConnections } from "./unauthenticated-connections.ts";

const http = process.getBuiltinModule("node:http");
const https = process.getBuiltinModule("node:https");

const PATIENCE_MS = 10_000;
const DEADLINES = { headersTimeout: PATIENCE_MS, requestTimeout: PATIENCE_MS };

const addressOf = ({ remoteAddress = "" }: Socket): string => remoteAddress.replace(/^::ffff:/, "");
/** The id is the same for a TLS socket and the plain socket under it. */
const idOf = (socket: Socket): string =>
  `${socket.remoteAddress} ${socket.remotePort} ${socket.localAddress} ${socket.localPort}`;

/** Any name will do: a page whose name was rebound to this host would fail at the certificate. */
function overTls({ headers, socket }: IncomingMessage): Arrival | undefined {
  if (headers.origin !== undefined && headers.origin !== `https://${headers.host}`) return undefined;
  const shown = (socket as TLSSocket).getX509Certificate();
  return { trust: "network", address: addressOf(socket), pin: shown && pinOf(shown.publicKey) };
}

/** A proxy passes its own name on as the Host, or puts the listener's there. */
function throughProxy({ headers, socket }: IncomingMessage, origins: readonly string[]): Arrival | undefined {
  const { host = "", origin, "x-forwarded-for": forwarded, "tailscale-user-login": login } = headers;
  const names = ["127.0.0.1", "localhost", ...origins.map((known) => new URL(known).hostname)];
  const name = host.replace(/:\d+$/, "").toLowerCase();
  if (!names.includes(name)) return undefined;
  if (origin !== undefined && !origins.includes(origin)) return undefined;
  // A client can prepend any address, but the last one comes from the proxy.
  const named = String(forwarded).split(",").at(-1)?.trim() ?? "";
  // Tailscale Serve replaces that header. Any other proxy passes on whatever the client sent.
  const user = name.endsWith(".ts.net") ? login?.toString().slice(0, 200) : undefined;
  return { trust: "proxy", address: isIP(named) ? named : addressOf(socket), user };
}

function problemWith(binding: Binding, { code, message }: NodeJS.ErrnoException): string {
  const port = `${binding.trust === "proxy" ? "The proxy port" : "Port"} ${binding.port}`;
  if (code === "EADDRINUSE") return `${port} is in use by another program. Quit that program, or choose another port.`;
  if (code === "EACCES") return `${port} needs administrator rights. Choose one above 1023.`;
  return `Tau cannot listen on ${nameOf(binding)}: ${message}.`;
}

export class Servers {
  /** The origins of the proxies that may use the proxy listener. */
  origins: readonly string[] = [];
  readonly #routes: Routes;
  readonly #secure = new Set<SecureServer>();
  readonly #unauthenticated = new UnauthenticatedConnections();
  #pinned: { cert: string; context: SecureContext } | undefined;
  #shown: { cert: string; key: string; minVersion: "TLSv1.3" } | undefined;

  constructor(routes: Routes) {
    this.#routes = routes;
  }

  /** Sets the certificates for new connections. Open connections are not affected. */
  show(host: KeyPair, { cert, key }: KeyPair): void {
    if (host.cert !== this.#pinned?.cert)
      this.#pinned = { cert: host.cert, context: createSecureContext({ cert: host.cert, key: host.key }) };
    if (cert === this.#shown?.cert) return;
    this.#shown = { cert, key, minVersion: "TLSv1.3" };
    for (const server of this.#secure) server.setSecureContext(this.#shown);
  }

  /** Returns the function that closes the listener, and every connection that came through it. */
  open(binding: Binding, report: (event: ListenerEvent) => void): () => void {
    const secure = binding.trust === "network" ? this.#secureServer() : undefined;
    const server: Server = secure ?? http.createServer(DEADLINES);
    route(server, this.#routes, {
      admit: secure ? overTls : (request) => throughProxy(request, this.origins),
      signedIn: ({ socket }) => this.#unauthenticated.remove(idOf(socket)),
    });
    const sockets = new Set<Socket>();
    const tailnetOnly = secure && binding.address !== undefined;
    server.on("connection", (socket) => {
      const [id, address] = [idOf(socket), addressOf(socket)];
      // Linux takes a packet for any of its addresses on any interface, so binding to Tailscale's is not enough.
      if (tailnetOnly && !isInTailnetRange(address)) return void socket.destroy();
      sockets.add(socket);
      this.#unauthenticated.add(id, { address, destroy: () => socket.destroy() });
      socket.on("close", () => sockets.delete(socket) && this.#unauthenticated.remove(id));
    });
    server.on("error", (error) => server.listening || report({ type: "failed", problem: problemWith(binding, error) }));
    const closing = new AbortController();
    server.listen({ port: binding.port, host: binding.address, signal: closing.signal }, () =>
      report({ type: "listening" }),
    );
    return () => {
      closing.abort();
      if (secure) this.#secure.delete(secure);
      for (const socket of sockets) socket.destroy();
    };
  }

  #secureServer(): SecureServer {
    const server = https.createServer({
      ...DEADLINES,
      ...this.#shown,
      handshakeTimeout: PATIENCE_MS,
      SNICallback: (name, use) => use(null, name === HOST_KEY_NAME ? this.#pinned?.context : undefined),
    });
    this.#secure.add(server);
    return server;
  }
}
