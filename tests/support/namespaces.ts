// Machines on a network of their own: a namespace each, joined by a bridge. Nothing here touches the real interfaces.
//
//   await using lan = new Lan();
//   const desk = lan.computer();
//   const box = await desk.sandbox();        // every `box.tau(…)` runs on that computer
//   const browser = await lan.computer().browser({ ca });
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { type Browser, type BrowserContext, type BrowserContextOptions, chromium } from "playwright-core";
import { inRoot } from "../../.config/paths.ts";
import { aptInstall, ensureChromium, ensureWholeChromium } from "../../.scripts/chromium.ts";
import { Sandbox } from "./sandbox.ts";
import type { ScratchCa } from "./scratch-ca.ts";

const IP = "/bin/ip";
const ip = (...args: string[]): string => execFileSync(IP, args, { encoding: "utf8", stdio: "pipe" });

/** Joins two sockets until either ends. */
export function splice(one: Socket, other: Socket): void {
  pipeline(one, other, one, () => [one, other].forEach((socket) => socket.destroy()));
}

interface BrowserWorld {
  ca?: ScratchCa;
  names?: Record<string, string>;
}

export class Computer {
  /** Its IPv4 address on the network. */
  readonly address: string;
  /** What to put before a command to run it here. The command keeps the process id. */
  readonly prefix: readonly string[];
  readonly #lan: Lan;
  readonly #name: string;
  readonly #port: string;
  readonly #asked = new Map<number, PromiseWithResolvers<unknown>>();
  #door: ChildProcess | undefined;

  constructor(lan: Lan, number: number) {
    this.#lan = lan;
    this.#name = lan.namespace(String(number));
    this.#port = `port${number}`;
    this.address = `192.168.77.${number}`;
    this.prefix = [IP, "netns", "exec", this.#name];
    ip("-n", lan.hub, "link", "add", this.#port, "type", "veth", "peer", "name", "eth0", "netns", this.#name);
    ip("-n", lan.hub, "link", "set", this.#port, "master", "bridge0", "up");
    // An IPv6 address would arrive a second later, and Chromium drops its requests when the addresses change.
    this.ip("link", "set", "eth0", "addrgenmode", "none");
    this.ip("address", "add", `${this.address}/24`, "dev", "eth0");
    this.ip("link", "set", "lo", "up");
    this.ip("link", "set", "eth0", "up");
    this.ip("route", "add", "default", "dev", "eth0");
  }

  /** Runs `ip` on this computer. */
  ip(...args: string[]): string {
    return ip("-n", this.#name, ...args);
  }

  run(...command: string[]): string {
    return ip(...this.prefix.slice(1), ...command);
  }

  /** A scratch home whose commands run here, and which finds its scripted model on this computer's loopback. */
  async sandbox(options?: Parameters<typeof Sandbox.create>[0]): Promise<Sandbox> {
    const box = await Sandbox.create(options);
    this.#lan.defer(() => box.close());
    box.prefix = this.prefix;
    await this.lend(Number(new URL(box.model.url).port));
    return box;
  }

  /** A Chromium that runs here. It trusts `ca`, and resolves only `names`. */
  async browser(world: BrowserWorld = {}): Promise<Browser> {
    const browser = await chromium.launch(this.#launchOptions(ensureChromium(), world));
    this.#lan.defer(() => browser.close());
    return browser;
  }

  /** The whole browser with a profile on disk, as installing an app and notifications need. */
  async profile(world: BrowserWorld, options: BrowserContextOptions): Promise<BrowserContext> {
    const folder = mkdtempSync(join(this.#lan.folder, "profile-"));
    const context = await chromium.launchPersistentContext(folder, {
      ...this.#launchOptions(ensureWholeChromium(), world),
      ...options,
    });
    this.#lan.defer(() => context.close());
    return context;
  }

  #launchOptions(program: string, { ca, names = {} }: BrowserWorld) {
    const executablePath = join(this.#lan.folder, `chromium-${this.#port}`);
    writeFileSync(executablePath, `#!/bin/sh\nexec ${this.prefix.join(" ")} "${program}" "$@"\n`, {
      mode: 0o755,
    });
    const rules = Object.entries(names).map(([name, address]) => `MAP ${name} ${address}, `);
    return {
      executablePath,
      env: { PATH: "/usr/bin:/bin", HOME: ca?.browserHome() ?? this.#lan.folder },
      args: [
        "--disable-quic",
        `--host-resolver-rules=${rules.join("")}MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE 192.168.77.*`,
      ],
    };
  }

  /** A server of the test's that listens here. */
  async listen(port: number, host = "127.0.0.1"): Promise<Server> {
    const server = (await this.#ask({ port, host, listen: true })) as Server;
    this.#lan.defer(() => server.close());
    return server;
  }

  /** A connection of the test's that starts here. */
  async connect(port: number, host = "127.0.0.1"): Promise<Socket> {
    const socket = (await this.#ask({ port, host, listen: false })) as Socket;
    this.#lan.defer(() => socket.destroy());
    return socket;
  }

  /** Makes a server on the test's own loopback answer at the same port on this computer's. */
  async lend(port: number): Promise<void> {
    (await this.listen(port)).on("connection", (socket) => splice(socket, connect(port, "127.0.0.1")));
  }

  /** An origin on the test's own loopback whose connections go from this computer to `origin`, byte for byte. */
  async tunnelTo(origin: string): Promise<string> {
    const { protocol, hostname, port } = new URL(origin);
    const server = createServer({ noDelay: true }, (socket) => {
      socket.on("error", () => {});
      this.connect(Number(port || 443), hostname.replace(/^\[(.*)\]$/, "$1")).then(
        (far) => splice(socket, far.setNoDelay()),
        () => socket.destroy(),
      );
    });
    this.#lan.defer(() => server.close());
    await once(server.listen(0, "127.0.0.1"), "listening");
    return `${protocol}//127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  /** A second link, straight to `other`, as a VPN's would be. Both ends have that name. */
  wireTo(other: Computer, name: string, own: string, others: string): void {
    this.ip("link", "add", name, "type", "veth", "peer", "name", name, "netns", other.#name);
    for (const [computer, address] of [
      [this, own],
      [other, others],
    ] as const) {
      computer.ip("link", "set", name, "addrgenmode", "none");
      computer.ip("address", "add", address, "dev", name);
      computer.ip("link", "set", name, "up");
    }
  }

  /** Drops every packet to and from this computer, and tells nobody. Connections that are patient survive it. */
  cut(): void {
    ip("-n", this.#lan.hub, "link", "set", this.#port, "nomaster");
  }

  heal(): void {
    ip("-n", this.#lan.hub, "link", "set", this.#port, "master", "bridge0");
    // A neighbour that was not found during the cut would be missed for some seconds more.
    for (const computer of this.#lan.computers) computer.ip("neighbour", "flush", "all");
  }

  /** Ends this computer's connections to others. During a cut the other ends hear nothing, and what was under way is lost. */
  dropConnections(): void {
    this.run("ss", "--kill", "--tcp", "dst", "192.168.77.0/24");
  }

  #ask(request: object): Promise<unknown> {
    if (!this.#door) {
      const script = inRoot("tests/support/namespace-door.ts");
      const door = spawn(IP, [...this.prefix.slice(1), process.execPath, script], {
        env: {},
        stdio: ["ignore", "ignore", "inherit", "ipc"],
      });
      door.on("message", ({ id, error }: { id: number; error?: string }, handle) =>
        error ? this.#asked.get(id)!.reject(new Error(error)) : this.#asked.get(id)!.resolve(handle),
      );
      this.#lan.defer(() => door.kill());
      this.#door = door;
    }
    const id = this.#asked.size;
    this.#asked.set(id, Promise.withResolvers());
    this.#door.send({ id, ...request });
    return this.#asked.get(id)!.promise;
  }
}

/** Needs root. Closing it closes the sandboxes, browsers and sockets of its computers. */
export class Lan {
  readonly folder = mkdtempSync(join(tmpdir(), "tau-lan-"));
  readonly computers: Computer[] = [];
  readonly hub: string;
  readonly #id = randomBytes(4).toString("hex");
  readonly #cleanUp = new AsyncDisposableStack();

  constructor() {
    if (process.getuid?.() !== 0) throw new Error("This makes network namespaces, and so needs root on Linux.");
    if (!existsSync(IP)) aptInstall("iproute2");
    this.defer(() => rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 }));
    this.hub = this.namespace("hub");
    ip("-n", this.hub, "link", "add", "bridge0", "up", "type", "bridge", "mcast_snooping", "0");
  }

  computer(): Computer {
    const computer = new Computer(this, this.computers.length + 1);
    this.computers.push(computer);
    return computer;
  }

  namespace(suffix: string): string {
    const name = `tau-${this.#id}-${suffix}`;
    ip("netns", "add", name);
    this.defer(() => ip("netns", "delete", name));
    return name;
  }

  defer(cleanUp: () => unknown): void {
    this.#cleanUp.defer(async () => {
      await cleanUp();
    });
  }

  close(): Promise<void> {
    return this.#cleanUp.disposeAsync();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
