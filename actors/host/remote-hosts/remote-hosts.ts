import { isDeepStrictEqual } from "node:util";
import { withEndpoints } from "../../../machines/client/link/direct-route.ts";
import { linkStatusOf } from "../../../machines/host/remote-host-link.ts";
import type { Inspect } from "../../../machines/inspection/actor-tree.ts";
import type { Clock } from "../../../machines/protocol/clock.ts";
import type { HostIdentity } from "../../../machines/protocol/network.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { type RemoteHostInfo, machines, splitRelayed } from "../../../machines/protocol/remote-hosts.ts";
import { Feed } from "../../../transports/feed.ts";
import { nobodyAt, serve, type Served } from "../../../transports/served.ts";
import { RemoteHostLink } from "../../client/remote-host-link.ts";
import { readRemoteHosts, type Role, type SavedRemoteHost, writeRemoteHosts } from "./saved.ts";

const ROLES = ["owner", "companion"] as const;
const NO_EVENTS = { messages: {} };

export interface RemoteHostsOptions {
  readonly file: string;
  readonly clock: Clock;
  readonly environment: () => Promise<NodeJS.ProcessEnv>;
  readonly inspect: Inspect;
  readonly logError: (message: string, error: unknown) => void;
  readonly identity: () => HostIdentity | Promise<HostIdentity>;
}

/** The remote hosts that this host knows, each with one link for the owner's clients and one for kits. */
export class RemoteHosts {
  readonly #options: RemoteHostsOptions;
  readonly #links = { owner: new Map<string, RemoteHostLink>(), companion: new Map<string, RemoteHostLink>() };
  readonly #feeds = {
    owner: new Feed<RemoteHostInfo[], RemoteHostInfo[]>(() => this.#list("owner"), 1),
    companion: new Feed<RemoteHostInfo[], RemoteHostInfo[]>(() => this.#list("companion"), 1),
  };
  readonly #published: Partial<Record<Role, RemoteHostInfo[]>> = {};
  #adding: Promise<Served> | undefined;
  #read: readonly SavedRemoteHost[] | undefined;

  constructor(options: RemoteHostsOptions) {
    this.#options = options;
  }

  get saved(): readonly SavedRemoteHost[] {
    return (this.#read ??= readRemoteHosts(this.#options.file));
  }

  actorAt(role: Role, path: string): Served | Promise<Served> {
    if (path === `${machines.path}/adding` && role === "owner")
      return (this.#adding ??= import("./adding.ts").then(({ serveAdding }) => serveAdding(this, this.#options)));
    if (path === machines.path) return this.#listActor(role);
    const there = splitRelayed(path) ?? nobodyAt(path);
    return { protocol: NO_EVENTS, handlers: {}, relayed: this.#link(role, there.hostId).relay.at(there.path) };
  }

  /** A remote host that is already known keeps its name and position, and asks that were waiting for it continue. */
  add(added: SavedRemoteHost, isNamed: boolean): RemoteHostInfo {
    const known = this.saved.find(({ id }) => id === added.id);
    let name = known && !isNamed ? known.name : added.name;
    for (let copy = 2; this.#isTaken(name, added.id); copy++) name = `${added.name} ${copy}`;
    const remote = { ...added, name };
    this.#save(known ? this.saved.map((other) => (other === known ? remote : other)) : [...this.saved, remote]);
    if (!remote.companion) this.#end("companion", remote);
    for (const role of ROLES) this.#links[role].get(remote.id)?.renew();
    return this.#infoOf("owner", remote);
  }

  #listActor(role: Role): Served {
    const forOwner = (id: string): SavedRemoteHost => {
      if (role !== "owner") throw new Refusal("forbidden", "Only the owner may change the list of machines.");
      return this.#find(role, id);
    };
    return serve(
      machines.protocol,
      {
        check: async ({ id }) => {
          const ids = id === undefined ? this.#list(role).map((remote) => remote.id) : [id];
          await Promise.all(ids.map((one) => this.#link(role, one).check()));
          return this.#list(role).filter((remote) => ids.includes(remote.id));
        },
        rename: ({ id, name }) => {
          const remote = forOwner(id);
          if (this.#isTaken(name, id)) throw new Refusal("invalid", `Another machine is already named ${name}.`);
          this.#change(remote, { name });
        },
        remove: ({ id }) => {
          const remote = forOwner(id);
          this.#save(this.saved.filter((other) => other !== remote));
          for (const each of ROLES) this.#end(each, remote);
        },
      },
      this.#feeds[role],
    );
  }

  #isTaken(name: string, besides: string): boolean {
    return this.saved.some((other) => other.id !== besides && other.name.toLowerCase() === name.toLowerCase());
  }

  #find(role: Role, id: string): SavedRemoteHost {
    const remote = this.saved.find((other) => other.id === id && other[role] !== undefined);
    if (remote) return remote;
    throw new Refusal("not-found", `This computer knows no such machine${role === "owner" ? "" : " for its agents"}.`);
  }

  #list(role: Role): RemoteHostInfo[] {
    return this.saved.filter((remote) => remote[role] !== undefined).map((remote) => this.#infoOf(role, remote));
  }

  #infoOf(role: Role, { id, name, route, companion }: SavedRemoteHost): RemoteHostInfo {
    const link = this.#links[role].get(id);
    return {
      id,
      name,
      agents: companion !== undefined,
      agentsRefused: this.#links.companion.get(id)?.actor.getSnapshot().matches("refused") || undefined,
      ...(route.kind === "ssh"
        ? { addresses: [route.target] }
        : { addresses: route.places.map(({ url }) => url), pin: route.pin }),
      ...(link ? linkStatusOf(link.actor.getSnapshot()) : { status: "idle" }),
    };
  }

  #link(role: Role, id: string): RemoteHostLink {
    const known = this.#links[role].get(id);
    if (known) return known;
    const { name } = this.#find(role, id);
    const { clock, environment, inspect, logError } = this.#options;
    const link: RemoteHostLink = new RemoteHostLink({
      clock,
      token: () => this.#find(role, id)[role] ?? "",
      open: async (signal) => {
        const { route } = this.#find(role, id);
        return route.kind === "ssh"
          ? (await import("./ssh.ts")).openSsh(route, "pipe", await environment(), signal)
          : (await import("../../client/direct.ts")).openDirect(
              (await import("../../client/dial.ts")).dial,
              route,
              signal,
            );
      },
      // Where that fails, the addresses stay as they were.
      online: () =>
        void this.#followAddresses(link, id)
          .catch(Refusal.ignore("disconnected", "not-found"))
          .catch((error: unknown) => logError(`The addresses of the machine ${name} could not be updated`, error)),
    });
    this.#links[role].set(id, link);
    link.actor.subscribe(() => this.#publish());
    inspect(`machines/${id}/${role}`, link.actor, () => name);
    return link;
  }

  async #followAddresses(link: RemoteHostLink, id: string): Promise<void> {
    if (this.#find("owner", id).route.kind !== "direct") return;
    const { endpoints } = await link.identity();
    const remote = this.#find("owner", id);
    if (remote.route.kind !== "direct") return;
    const route = withEndpoints(remote.route, endpoints);
    if (!isDeepStrictEqual(route.places, remote.route.places)) this.#change(remote, { route });
  }

  #end(role: Role, { id, name }: SavedRemoteHost): void {
    this.#links[role].get(id)?.end(new Refusal("not-found", `The machine ${name} was removed.`));
    this.#links[role].delete(id);
  }

  #change(remote: SavedRemoteHost, changes: Partial<SavedRemoteHost>): void {
    this.#save(this.saved.map((other) => (other === remote ? { ...remote, ...changes } : other)));
  }

  #save(saved: readonly SavedRemoteHost[]): void {
    writeRemoteHosts(this.#options.file, saved);
    this.#read = saved;
    this.#publish();
  }

  #publish(): void {
    for (const role of ROLES) {
      const list = this.#list(role);
      if (!isDeepStrictEqual(list, this.#published[role])) this.#feeds[role].publish((this.#published[role] = list));
    }
  }
}
