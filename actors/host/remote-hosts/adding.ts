import { leadsToSameHost } from "../../../machines/client/link/direct-route.ts";
import {
  addingRemoteHosts,
  type Attempt,
  type AddHostRequest,
} from "../../../machines/protocol/adding-remote-hosts.ts";
import { deviceName } from "../../../machines/protocol/frames.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { remoteHostId, type RemoteHostInfo } from "../../../machines/protocol/remote-hosts.ts";
import { Feed } from "../../../transports/feed.ts";
import { serve, type Served } from "../../../transports/served.ts";
import { handshake } from "./handshake.ts";
import type { RemoteHosts, RemoteHostsOptions } from "./remote-hosts.ts";
import type { Route } from "./saved.ts";

const DEADLINE_MS = 180_000;

interface Running {
  attempt: Attempt;
  readonly confirm: () => void;
  readonly stop: AbortController;
}

/** Anyone can claim an id, so a known id must come by the route that proved it. */
function isSameHost(known: Route, route: Route): boolean {
  if (known.kind === "ssh") return route.kind === "ssh" && route.target === known.target;
  return route.kind === "direct" && leadsToSameHost(known, route);
}

export function serveAdding(remoteHosts: RemoteHosts, { clock, environment, identity }: RemoteHostsOptions): Served {
  const running = new Map<string, Running>();
  const feed = new Feed<Attempt[], Attempt[]>(() => [...running.values()].map(({ attempt }) => attempt), 1);
  const publish = (): void => feed.publish(feed.snapshot());

  const add = async (request: AddHostRequest, own: Running, confirmed: Promise<void>): Promise<RemoteHostInfo> => {
    const self = await identity();
    const { saved } = remoteHosts;
    const isTaken = (id?: string): boolean =>
      saved.some((other) => other.id !== id && other.name.toLowerCase() === request.name?.toLowerCase());
    const validate = (id: string, route: Route): void => {
      Refusal.unlessValid(remoteHostId, id, "id of that host");
      if (id === self.id) throw new Refusal("invalid", "That address belongs to this machine.");
      if (isTaken(id)) throw new Refusal("invalid", `Another machine is already named ${request.name}.`);
      const known = remoteHosts.saved.find((other) => other.id === id);
      if (known && !isSameHost(known.route, route))
        throw new Refusal(
          "forbidden",
          `That machine says it is ${known.name}, which is already saved with a different key or connection type. If that is correct, remove ${known.name} first.`,
        );
    };
    const result = await handshake(request, {
      names: { name: self.name, companion: request.agents ? `${self.name}'s agents` : undefined },
      showDigits(digits, unconfirmed) {
        own.attempt = { ...own.attempt, digits, unconfirmed };
        publish();
      },
      signal: own.stop.signal,
      confirmed,
      clock,
      environment,
      validate,
    });
    own.stop.signal.throwIfAborted();
    const { id } = result.identity;
    const name = request.name ?? deviceName.safeParse(result.identity.name).data ?? id;
    const { token: owner, companionToken: companion } = result.grant;
    return remoteHosts.add({ id, name, route: result.route, owner, companion }, request.name !== undefined);
  };

  return serve(
    addingRemoteHosts.protocol,
    {
      async add(request, { id }) {
        const stop = new AbortController();
        const confirmation = Promise.withResolvers<void>();
        const stopped = new Promise<never>((_, reject) =>
          stop.signal.addEventListener("abort", () => reject(stop.signal.reason as Refusal)),
        );
        const own: Running = { attempt: { id, unconfirmed: false }, confirm: confirmation.resolve, stop };
        const deadline = clock.setTimeout(
          () => stop.abort(new Refusal("failed", "The machine was not added within three minutes.")),
          DEADLINE_MS,
        );
        running.set(id, own);
        publish();
        try {
          return await Promise.race([stopped, add(request, own, confirmation.promise)]);
        } finally {
          clock.clearTimeout(deadline);
          stop.abort();
          running.delete(id);
          publish();
        }
      },
      confirm({ attempt }) {
        const own = running.get(attempt);
        if (!own?.attempt.unconfirmed) return;
        own.attempt = { ...own.attempt, unconfirmed: false };
        own.confirm();
        publish();
      },
      cancel: ({ attempt }) => running.get(attempt)?.stop.abort(new Refusal("failed", "The machine was not added.")),
    },
    feed,
  );
}
