import { createServer, type Server } from "node:net";
import type { Duplex } from "node:stream";
import { joinStreams } from "./join-streams.ts";
import { PRIVATE_PORT } from "./messages.ts";

const MAX_PORTS = 64;

/** Makes the servers in a sandbox answer at the same ports of this computer's loopback address. */
export class PortForwarder {
  readonly #servers = new Map<number, Server>();
  readonly #dial: (port: number) => Duplex;
  readonly #taken: (port: number) => void;

  constructor(dial: (port: number) => Duplex, taken: (port: number) => void) {
    this.#dial = dial;
    this.#taken = taken;
  }

  forward(listening: readonly number[]): void {
    const ports = listening
      .filter((port) => Number.isInteger(port) && port >= 1024 && port < 65_536 && port !== PRIVATE_PORT)
      .slice(0, MAX_PORTS);
    for (const [port, server] of this.#servers) {
      if (ports.includes(port)) continue;
      server.close();
      this.#servers.delete(port);
    }
    for (const port of ports) {
      const server = this.#servers.get(port) ?? this.#serverFor(port);
      // A port that was taken may be free by now.
      if (!server.listening) server.listen(port, "127.0.0.1");
    }
  }

  #serverFor(port: number): Server {
    const server = createServer({ noDelay: true, allowHalfOpen: true }, (socket) =>
      joinStreams(socket, this.#dial(port)),
    );
    server.once("error", () => this.#taken(port)).on("error", () => server.close());
    this.#servers.set(port, server);
    return server;
  }
}
