// Dials a host from Node, and sends it nothing until it has shown the right key or certificate.
import { once } from "node:events";
import { isIP } from "node:net";
import { connect, getCACertificates, type TLSSocket } from "node:tls";
import { WebSocket } from "ws";
import { HOST_KEY_NAME } from "../../machines/protocol/network.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { nodeSocketChannel, SOCKET_OPTIONS } from "../../transports/node-socket.ts";
import { pinOf } from "../system/key-pin.ts";
import { type Check, type Dialled, type DialProblem, dialProblem, HANDSHAKE_MS } from "./dialer.ts";

function connectTls({ hostname, port }: URL, check: Check): TLSSocket {
  const host = hostname.replace(/^\[|\]$/g, "");
  const where = { host, port: Number(port || 443) };
  if (check !== "ca") return connect({ ...where, servername: HOST_KEY_NAME, rejectUnauthorized: false });
  const ca = [...getCACertificates("default"), ...getCACertificates("system")];
  return connect({ ...where, servername: isIP(host) ? undefined : host, ca, rejectUnauthorized: true });
}

/** The link's address at an origin. Refuses one that would carry a token over a network in the clear. */
function linkAt(origin: string): URL {
  const url = URL.parse("/link", origin);
  if (url?.protocol === "https:" || url?.protocol === "wss:") return url;
  if (url && /^(http|ws):$/.test(url.protocol) && ["127.0.0.1", "localhost", "[::1]"].includes(url.hostname))
    return url;
  throw new Refusal(
    "invalid",
    `${origin} is not a valid address. The address of another machine must start with https://.`,
  );
}

/** `origin` is an endpoint's `url`, or `http://127.0.0.1:N`, where `check` does not apply. */
export function dial(origin: string, check: Check): Dialled {
  const url = linkAt(origin);
  let key: string | undefined;
  let problem: DialProblem | undefined;
  let secure: TLSSocket | undefined;
  const createConnection = (): TLSSocket => {
    const socket = (secure = connectTls(url, check));
    if (check === "ca") return socket;
    return socket.once("secureConnect", () => {
      const shown = socket.getPeerX509Certificate();
      key = shown && pinOf(shown.publicKey);
      if (key !== undefined && (check === "learn" || key === check.pin)) return;
      problem = dialProblem("key-changed", url);
      socket.destroy();
    });
  };
  const socket = new WebSocket(url, {
    ...SOCKET_OPTIONS,
    handshakeTimeout: HANDSHAKE_MS,
    ...(/^(https|wss):$/.test(url.protocol) && { createConnection }),
  });
  socket.on("error", ({ message }) => {
    problem ??= dialProblem(check === "ca" && secure?.authorizationError ? "untrusted" : "unreachable", url, message);
  });
  return {
    ...nodeSocketChannel(socket),
    get key() {
      return key;
    },
    get problem() {
      return problem;
    },
  };
}

export async function checkFor(origin: string): Promise<"ca" | "learn"> {
  const socket = connectTls(linkAt(origin), "ca");
  try {
    await once(socket, "secureConnect", { signal: AbortSignal.timeout(HANDSHAKE_MS) });
    return "ca";
  } catch {
    return "learn";
  } finally {
    socket.destroy();
  }
}
