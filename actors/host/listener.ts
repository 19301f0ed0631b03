import { once } from "node:events";
import type { IncomingMessage, RequestListener, Server } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, dirname } from "node:path";
import sirv from "sirv";
import { WebSocketServer } from "ws";
import type { Arrival } from "../../machines/protocol/network.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import type { Channel } from "../../transports/channel.ts";
import { GREETING_LIMITS } from "../../transports/codec.ts";
import { nodeSocketChannel, SOCKET_OPTIONS } from "../../transports/node-socket.ts";
import { MCP_PATHS } from "./mcp.ts";
import { isFromAgentBrowser } from "./own-listeners.ts";
import { SHARED_PATH, type SharedFiles } from "./shared-files.ts";

// An import would touch every export, and one of them loads Node's whole HTTP client.
const { createServer } = process.getBuiltinModule("node:http");

const MAX_CONNECTIONS = 1000;

const CSP = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "font-src 'self'",
  // This allows an image that the user clicks to load. Nothing in a reply becomes an element by itself.
  "img-src 'self' blob: https: http:",
  "media-src 'self'",
  // Of all that the host serves, only a shared file lets itself be framed, and it is sandboxed.
  "frame-src 'self'",
  "connect-src 'self'",
  "worker-src 'self'",
  "manifest-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

const HEADERS = new Map([
  ["X-Content-Type-Options", "nosniff"],
  ["Referrer-Policy", "no-referrer"],
  ["Cross-Origin-Opener-Policy", "same-origin"],
  ["Cross-Origin-Resource-Policy", "same-origin"],
]);

/** Serves the built page, and what `kitFile` finds of installed kits. */
export function staticPage(folder: string, kitFile: (address: string) => string | undefined): RequestListener {
  // `dev` looks files up per request, so a rebuilt page is served without a restart.
  const files = sirv(folder, {
    dev: true,
    etag: true,
    setHeaders: (response, path) =>
      response.setHeader("Cache-Control", path.startsWith("/assets/") ? "max-age=31536000, immutable" : "no-cache"),
  });
  return (request, response) => {
    response.setHeader("Content-Security-Policy", CSP);
    const path = kitFile(request.url ?? "");
    if (path === undefined) return files(request, response);
    request.url = `/${basename(path)}`;
    sirv(dirname(path), { dev: true })(request, response);
  };
}

/** A foreign Host header means DNS rebinding, and a foreign Origin means another site's page. */
function onLoopback({ headers, socket }: IncomingMessage): Arrival | undefined {
  const ownHost = ["127.0.0.1", "localhost"].some(
    (name) => headers.host === new URL(`http://${name}:${socket.localPort}`).host,
  );
  const ownOrigin = headers.origin === undefined || headers.origin === `http://${headers.host}`;
  // A proxy that points at the wrong port would make every remote client look local.
  const forwarded = headers["x-forwarded-for"] !== undefined || headers.forwarded !== undefined;
  return ownHost && ownOrigin && !forwarded ? { trust: "loopback", address: "127.0.0.1" } : undefined;
}

/** Explains the refusal of a request that came through a tunnel from another local port. */
function refusalOnLoopback({ headers, socket: { localPort: port } }: IncomingMessage): string | undefined {
  const [, asked] = /^(?:127\.0\.0\.1|localhost):(\d{1,5})$/.exec(headers.host ?? "") ?? [];
  if (asked === undefined || Number(asked) === port) return undefined;
  return `Tau listens on port ${port}, but this request was sent to port ${asked}. A tunnel must use the same port at both ends: ssh -L ${port}:127.0.0.1:${port} <host>`;
}

/** What every listener serves. */
export interface Routes {
  readonly page: RequestListener;
  readonly shared: SharedFiles;
  /** Call `signedIn` once the client has proved who it is. */
  readonly accept: (channel: Channel, signedIn: () => void, arrival: Arrival) => void;
}

/** What differs between listeners. */
export interface ListenerPolicy {
  /** `undefined` turns the request away. */
  readonly admit: (request: IncomingMessage) => Arrival | undefined;
  readonly explainRefusal?: (request: IncomingMessage) => string | undefined;
  readonly signedIn?: (request: IncomingMessage) => void;
  readonly mcp?: RequestListener;
}

export function route(server: Server, { page, shared, accept }: Routes, policy: ListenerPolicy): void {
  const sockets = new WebSocketServer({ noServer: true, clientTracking: false, ...SOCKET_OPTIONS });
  const admit: ListenerPolicy["admit"] = (request) =>
    isFromAgentBrowser(request.headers) ? undefined : policy.admit(request);
  server.maxConnections = MAX_CONNECTIONS;

  server.on("request", (request, response) => {
    // The request is pipelined behind another. No browser does that, and each such request would hold a file open.
    if (!response.socket) return void request.socket.destroy();
    // sirv leaves its file open when the client goes away in the middle.
    response.on("pipe", (file) => response.on("close", () => file.destroy()));
    response.setHeaders(HEADERS);
    if (!admit(request))
      response
        .writeHead(403, { "Content-Type": "text/plain" })
        .end(`${policy.explainRefusal?.(request) ?? "Tau does not accept requests for this host name."}\n`);
    else if (MCP_PATHS.has(request.url) && policy.mcp) policy.mcp(request, response);
    else if (request.method !== "GET" && request.method !== "HEAD") response.writeHead(405).end();
    else if (request.url?.startsWith(SHARED_PATH)) shared.handle(request, response);
    else page(request, response);
  });

  server.on("upgrade", (request, socket, head) => {
    socket.on("error", () => socket.destroy());
    const arrival = request.url === "/link" ? admit(request) : undefined;
    if (!arrival) return void socket.end("HTTP/1.1 403 Forbidden\r\n\r\n", () => socket.destroy());
    sockets.handleUpgrade(request, socket, head, (webSocket) => {
      // `ws` would gather a whole large message before the link could refuse it.
      let received = 0;
      const count = (chunk: Buffer): void => {
        if ((received += chunk.length) > 2 * GREETING_LIMITS.bytes) socket.destroy();
      };
      socket.prependListener("data", count);
      const signedIn = (): void => {
        socket.off("data", count);
        policy.signedIn?.(request);
      };
      accept(nodeSocketChannel(webSocket), signedIn, arrival);
    });
  });
}

/** The listener that is always there, and the only one with `/mcp`. */
export function createListener(routes: Routes, mcp: RequestListener): Server {
  const server = createServer();
  route(server, routes, { admit: onLoopback, explainRefusal: refusalOnLoopback, mcp });
  return server;
}

/** Listens on loopback, and returns the port. Port 0 is any free one. */
export async function listen(server: Server, port: number): Promise<number> {
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (error) {
    const taken = (error as NodeJS.ErrnoException).code === "EADDRINUSE";
    throw new Refusal(
      "busy",
      taken
        ? `Port ${port} is in use by another program.`
        : `Tau cannot listen on port ${port}: ${(error as Error).message}`,
    );
  }
  return (server.address() as AddressInfo).port;
}
