import { hostname } from "node:os";
import * as z from "zod/mini";
import {
  type HostIdentity,
  NETWORK_DEFAULTS,
  type NetworkSettings,
  networkSettings,
} from "../../../machines/protocol/network.ts";
import type { Served } from "../../../transports/served.ts";
import type { Routes } from "../listener.ts";
import { Memo } from "../store/memos.ts";
import type { HostDependencies } from "../thread/dependencies.ts";
import type { Network } from "./network.ts";

export interface NetworkOptions {
  readonly world: Pick<HostDependencies, "database" | "clock" | "inspect" | "logError">;
  readonly routes: () => Routes;
  /** The state folder, which holds the host's key. */
  readonly folder: string;
  readonly loopback: () => string;
  readonly environment: () => Promise<NodeJS.ProcessEnv>;
}

/** The host's identity, and whether network access is on. The rest is loaded once it is on, or on request. */
export class NetworkAccess {
  readonly options: NetworkOptions;
  readonly name = hostname()
    .replace(/\.local$/, "")
    .slice(0, 63);
  /** These are in the store, because Full devices can edit config files and people copy those between computers. */
  readonly #settings: Memo<Partial<NetworkSettings>>;
  readonly #started = Promise.withResolvers<void>();
  #loading: Promise<Network> | undefined;
  #loaded: Network | undefined;

  constructor(options: NetworkOptions) {
    this.options = options;
    this.#settings = new Memo(options.world.database, "network", z.partial(networkSettings));
  }

  get id(): string {
    const memo = new Memo(this.options.world.database, "host-id", z.string());
    if (memo.read() === undefined) memo.write(crypto.randomUUID());
    return memo.read() ?? "";
  }

  get settings(): NetworkSettings {
    return { ...NETWORK_DEFAULTS, ...this.#settings.read() };
  }

  get wanted(): boolean {
    const { lan, tailscale, proxyUrl } = this.settings;
    return lan || tailscale || proxyUrl !== null;
  }

  change(change: Partial<NetworkSettings>): void {
    this.#settings.write({ ...this.#settings.read(), ...change });
  }

  /** Call it once the host can serve. */
  start(): void {
    this.#started.resolve();
    if (this.wanted) void this.load();
  }

  load(): Promise<Network> {
    return (this.#loading ??= this.#started.promise.then(async () => {
      const { Network } = await import("./network.ts");
      return (this.#loaded = new Network(this));
    }));
  }

  async actor(): Promise<Served> {
    return (await this.load()).served;
  }

  /** Returns the current identity for a pairing link. It may run Tailscale's program, so only a signed-in client may cause it. */
  async identity(): Promise<HostIdentity> {
    if (!this.#loading) return { id: this.id, name: this.name, endpoints: [] };
    const network = await this.#loading;
    await network.refresh();
    return network.identity();
  }

  kitsChanged(isRunning: (kit: string) => boolean): void {
    this.#loaded?.kitsChanged(isRunning);
  }

  close(): void {
    this.#loaded?.close();
  }
}
