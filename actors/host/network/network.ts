import { isIPv4 } from "node:net";
import { isDeepStrictEqual } from "node:util";
import type { Actor } from "xstate";
import { createActorWith } from "../../../machines/effects.ts";
import { listenerMachine } from "../../../machines/host/network/listener.ts";
import { networkMachine } from "../../../machines/host/network/network.ts";
import { type Binding, localAddresses, nameOf, type Proxied, ranked } from "../../../machines/host/network/plan.ts";
import {
  type HostIdentity,
  network,
  type NetworkSettings,
  type NetworkView,
} from "../../../machines/protocol/network.ts";
import { messageOf, Refusal } from "../../../machines/protocol/refusal.ts";
import { Feed } from "../../../transports/feed.ts";
import { serve, type Served } from "../../../transports/served.ts";
import { pinOf } from "../../system/key-pin.ts";
import { watchFiles } from "../config/watch-files.ts";
import type { NetworkAccess } from "./access.ts";
import { announce, browse, type Found } from "./bonjour.ts";
import { describe } from "./certificates.ts";
import { Servers } from "./servers.ts";
import { checked, proxyOrigin } from "./settings.ts";
import { NO_PLAN, ownAddresses, type Plan, survey } from "./survey.ts";

type Listener = Actor<typeof listenerMachine>;

/** Manages the listeners other than loopback, according to the settings, the kits and the network interfaces. */
export class Network {
  readonly served: Served;
  readonly #access: NetworkAccess;
  readonly #actor: Actor<typeof networkMachine>;
  readonly #servers: Servers;
  readonly #listeners = new Map<string, Listener>();
  readonly #published = new Map<string, readonly Proxied[]>();
  readonly #feed = new Feed<NetworkView, NetworkView>(() => this.#view());
  readonly #settleWaiters: (() => void)[] = [];
  readonly #mdnsName: string;
  #plan = NO_PLAN;
  #lastView: NetworkView | undefined;

  constructor(access: NetworkAccess) {
    const { routes, folder, environment, world } = access.options;
    this.#access = access;
    this.#mdnsName = `tau-${access.id.slice(0, 8)}.local`;
    this.#servers = new Servers(routes());
    this.#actor = createActorWith(
      networkMachine,
      {
        survey: (report, thorough) => {
          const [settings, published] = [access.settings, [...this.#published.values()]];
          const now = world.clock.now();
          void survey({
            settings,
            published,
            thorough,
            folder,
            environment,
            now,
            last: this.#plan,
            mdnsName: this.#mdnsName,
          })
            .catch((error: unknown) => ({
              ...NO_PLAN,
              problems: [`Tau cannot read this machine's network addresses: ${messageOf(error)}`],
            }))
            .then((plan) => report({ type: "surveyed", plan }));
          return () => {};
        },
        watchFiles: (report) => {
          const paths = Object.values(access.settings.certificate ?? {});
          const failed = (error: unknown): void => world.logError("Watching the certificate failed", error);
          return paths.length > 0 ? watchFiles(paths, () => report({ type: "files.changed" }), failed) : () => {};
        },
        arrange: ({ plan }) => this.#arrange(plan as Plan),
        closeAll: () => this.#arrange(NO_PLAN),
      },
      { clock: world.clock },
    ).start();
    world.inspect?.("network", this.#actor);
    this.#actor.subscribe(() => this.#changed());
    this.served = serve(
      network.protocol,
      {
        identity: () => this.identity(),
        configure: (change) => this.#configure(change),
        discover: () => this.#discover(),
      },
      this.#feed,
    );
    void this.refresh();
  }

  /** Checks the network interfaces again, and resolves once every listener is listening or has failed. */
  refresh(): Promise<void> {
    this.#actor.send({ type: "configured", wanted: this.#access.wanted || this.#published.size > 0 });
    return this.#untilSettled();
  }

  async identity(): Promise<HostIdentity> {
    await this.#untilSettled();
    const { id, name, pin, endpoints } = this.#view();
    return { id, name, pin, endpoints };
  }

  /** Holds the proxy listener open for a kit, or with `null` lets it go. Answers with that listener's origin. */
  async publish(kit: string, endpoints: readonly Proxied[] | null): Promise<string> {
    if (endpoints)
      this.#published.set(
        kit,
        endpoints.map(({ url, label }) => ({ url: proxyOrigin(url), label })),
      );
    else this.#published.delete(kit);
    await this.refresh();
    const at = `127.0.0.1:${this.#access.settings.proxyPort}`;
    const problem = this.#listeners.get(at)?.getSnapshot().context.problem;
    if (endpoints && problem) throw new Refusal("busy", problem);
    return `http://${at}`;
  }

  /** What a kit has published ends with it. */
  kitsChanged(isRunning: (kit: string) => boolean): void {
    for (const kit of this.#published.keys()) if (!isRunning(kit)) void this.publish(kit, null);
  }

  close(): void {
    this.#actor.send({ type: "configured", wanted: false });
    this.#actor.stop();
  }

  async #configure(change: Partial<NetworkSettings>): Promise<NetworkView> {
    this.#access.change(await checked(change, this.#access.settings));
    await this.refresh();
    return this.#view();
  }

  async #discover(): Promise<Found[]> {
    const errors: unknown[] = [];
    const addresses = localAddresses(ownAddresses()).filter((address) => isIPv4(address));
    const found = await browse(addresses, (error) => errors.push(error));
    if (found.length === 0 && errors.length > 0)
      throw new Refusal("failed", `Tau cannot search the local network: ${messageOf(errors[0])}.`);
    return found.filter(({ id }) => id !== this.#access.id);
  }

  #arrange(plan: Plan): void {
    this.#plan = plan;
    if (plan.host) this.#servers.show(plan.host, plan.own ?? plan.host);
    this.#servers.origins = plan.bindings.flatMap(({ endpoints }) =>
      endpoints.filter(({ ca }) => ca).map(({ url }) => url),
    );
    // Old listeners close first, because a new one may need the same port.
    for (const [name, listener] of this.#listeners) {
      if (plan.bindings.some((binding) => nameOf(binding) === name)) continue;
      this.#listeners.delete(name);
      listener.send({ type: "close" });
    }
    for (const binding of plan.bindings)
      (this.#listeners.get(nameOf(binding)) ?? this.#open(binding)).send({
        type: "wanted",
        announceOn: binding.announceOn,
      });
  }

  #open(binding: Binding): Listener {
    const { id, name, options } = this.#access;
    const { clock, inspect, logError } = options.world;
    const listener = createActorWith(
      listenerMachine,
      {
        socket: (report) => this.#servers.open(binding, report),
        announcement: (_, addresses) =>
          announce(addresses, { id, name, pin: this.#pin() ?? "", host: this.#mdnsName, port: binding.port }, (error) =>
            logError("Announcing the host failed", error),
          ),
      },
      { clock },
    );
    this.#listeners.set(nameOf(binding), listener);
    inspect?.(`network/${nameOf(binding)}`, listener);
    listener.subscribe(() => this.#changed());
    return listener.start();
  }

  #pin(): string | undefined {
    return this.#plan.host && pinOf(this.#plan.host.leaf.publicKey);
  }

  #view(): NetworkView {
    const { id, name, settings, options } = this.#access;
    const { bindings, host, own, problems } = this.#plan;
    const stateOf = (binding: Binding) => this.#listeners.get(nameOf(binding))?.getSnapshot();
    const listening = bindings.filter((binding) => stateOf(binding)?.matches({ bound: "listening" }));
    return {
      id,
      name,
      settings,
      pin: this.#pin(),
      loopback: options.loopback(),
      endpoints: ranked(listening.flatMap(({ endpoints }) => endpoints)),
      listeners: listening.map((binding) => ({ trust: binding.trust, at: nameOf(binding) })),
      certificate: host && describe(own ?? host, own !== undefined),
      problems: [...new Set([...problems, ...bindings.flatMap((binding) => stateOf(binding)?.context.problem ?? [])])],
    };
  }

  #untilSettled(): Promise<void> {
    return new Promise((resolve) => {
      this.#settleWaiters.push(resolve);
      this.#changed();
    });
  }

  #changed(): void {
    const binding = this.#listeners.values().some((listener) => listener.getSnapshot().matches({ bound: "binding" }));
    if (binding || this.#actor.getSnapshot().matches({ on: "surveying" })) return;
    const view = this.#view();
    if (!isDeepStrictEqual(view, this.#lastView)) this.#feed.publish((this.#lastView = view));
    for (const resolve of this.#settleWaiters.splice(0)) resolve();
  }
}
