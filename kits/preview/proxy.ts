// All of a page's traffic comes through here, whatever in the page has caused it.
import { hash, randomBytes } from "node:crypto";
import type { LookupAddress } from "node:dns";
import { once } from "node:events";
import { Agent, createServer, type IncomingMessage, request as forward, type ServerResponse } from "node:http";
import { type AddressInfo, connect, type LookupFunction, type Socket } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { messageOf, Refusal } from "tau/kit";
import { FILES_ORIGIN } from "./address.ts";
import { portOf } from "./guard.ts";

const CHALLENGE = 'Basic realm="Tau"';
const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|transfer-encoding)$/i;

export interface ProxyGuard {
  admit(url: URL): Promise<LookupAddress[]>;
  serveFile(request: IncomingMessage, response: ServerResponse): Promise<void>;
  failed(url: URL, reason: string): void;
}

function endToEnd({ rawHeaders }: IncomingMessage): string[] {
  return rawHeaders.filter((_, at) => !HOP_BY_HOP.test(rawHeaders[at - (at % 2)] ?? ""));
}

function reasonOf(error: unknown, { host }: URL): string {
  if (error instanceof Refusal) return error.message;
  const { code } = error as NodeJS.ErrnoException;
  if (code === "ECONNREFUSED") return `Nothing answers at ${host}. Is its server running?`;
  return `${host} could not be reached: ${code ?? messageOf(error)}.`;
}

/** It has a password, or a command that is held to loopback could leave through another project's proxy. */
export class GuardedProxy implements AsyncDisposable {
  readonly credentials = { username: "tau", password: randomBytes(24).toString("hex") };
  readonly #keeper: ProxyGuard;
  readonly #agent = new Agent({ keepAlive: true, timeout: 2000 });
  /** The open connections, each with the address that it leads to. */
  readonly #open = new Map<{ destroy(): unknown }, URL>();
  readonly #server = createServer({ maxHeaderSize: 256 * 1024, requestTimeout: 0 });

  constructor(keeper: ProxyGuard) {
    this.#keeper = keeper;
    this.#server.on("request", (request, response) => {
      if (!this.#isSignedIn(request)) response.writeHead(407, { "Proxy-Authenticate": CHALLENGE }).end();
      else this.#attempt(request.url, response, (url) => this.#pass(url, request, response));
    });
    this.#server.on("connect", (request, socket, head) => {
      socket.on("error", () => socket.destroy());
      if (!this.#isSignedIn(request))
        socket.end(`HTTP/1.1 407 Sign in\r\nProxy-Authenticate: ${CHALLENGE}\r\nConnection: close\r\n\r\n`);
      else this.#attempt(`https://${request.url}`, socket, (url) => this.#tunnel(url, socket, head));
    });
  }

  get port(): number | undefined {
    return (this.#server.address() as AddressInfo | null)?.port;
  }

  async listen(): Promise<void> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
  }

  /** Closes the connections that the rules no longer allow. */
  async review(): Promise<void> {
    await Promise.all([...this.#open].map(([stream, url]) => this.#keeper.admit(url).catch(() => stream.destroy())));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#server.close().closeAllConnections();
    for (const stream of this.#open.keys()) stream.destroy();
    this.#agent.destroy();
  }

  #isSignedIn({ headers }: IncomingMessage): boolean {
    const expected = `Basic ${btoa(`${this.credentials.username}:${this.credentials.password}`)}`;
    return hash("sha256", headers["proxy-authorization"] ?? "") === hash("sha256", expected);
  }

  /** A failure cuts the connection, so that the page sees a network error and no made-up answer. */
  #attempt(address = "", stream: ServerResponse | Duplex, work: (url: URL) => Promise<void>): void {
    const url = URL.parse(address);
    if (!url) return void stream.destroy();
    this.#open.set(stream, url);
    stream.once("close", () => this.#open.delete(stream));
    work(url).catch((error: unknown) => {
      if (!stream.destroyed) this.#keeper.failed(url, reasonOf(error, url));
      stream.destroy();
    });
  }

  async #dialling(url: URL): Promise<{ host: string; port: number; lookup: LookupFunction }> {
    const addresses = await this.#keeper.admit(url);
    const lookup: LookupFunction = (_name, _options, found) => process.nextTick(found, null, addresses);
    return { host: url.hostname.replace(/^\[|\]$/g, ""), port: portOf(url), lookup };
  }

  async #pass(url: URL, request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (url.origin === FILES_ORIGIN) return this.#keeper.serveFile(request, response);
    const dialling = await this.#dialling(url);
    if (response.destroyed) return;
    const sent = forward({
      ...dialling,
      agent: this.#agent,
      method: request.method,
      path: request.url?.replace(/^\w+:\/\/[^/]*/, ""),
      headers: endToEnd(request),
      maxHeaderSize: 256 * 1024,
    });
    response.once("close", () => response.writableFinished || sent.destroy());
    // Later failures reach the page through the answer.
    request.pipe(sent.on("error", () => {}));
    const [answer] = (await once(sent, "response")) as [IncomingMessage];
    // The browser would take it for this proxy's, and forget the password.
    if (answer.statusCode === 407) throw new Refusal("failed", `${url.host} answered as if it were a proxy.`);
    response.writeHead(answer.statusCode ?? 502, answer.statusMessage, endToEnd(answer)).flushHeaders();
    pipeline(answer, response, () => {});
  }

  async #tunnel(url: URL, socket: Duplex, head: Buffer): Promise<void> {
    const dialling = await this.#dialling(url);
    if (socket.destroyed) return;
    const upstream: Socket = connect({ ...dialling, noDelay: true });
    socket.once("close", () => upstream.destroy());
    await once(upstream, "connect");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    upstream.write(head);
    pipeline(socket, upstream, socket, () => socket.destroy());
  }
}
