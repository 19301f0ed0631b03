import { timingSafeEqual } from "node:crypto";
import type { Caller } from "../../../machines/protocol/actor.ts";
import type { Clock } from "../../../machines/protocol/clock.ts";
import type { ConnectionList, Device, OpenConnection } from "../../../machines/protocol/connections.ts";
import { type Credential, HOST_TOKEN } from "../../../machines/protocol/frames.ts";
import type { Arrival } from "../../../machines/protocol/network.ts";
import type { Channel } from "../../../transports/channel.ts";
import { Feed } from "../../../transports/feed.ts";
import type { Link } from "../../../transports/link.ts";
import { acceptClient, type AcceptOptions, type Admission } from "../client-session.ts";
import type { Database } from "../store/database.ts";
import { Devices, digest, newSecret } from "../store/devices.ts";
import type { PairingRequests } from "./pairing-requests.ts";

/** How stale the stored time of a connected device's last use may get. */
const NOTE_USE_MS = 3_600_000;

export interface AuthenticatorOptions {
  readonly database: Database;
  readonly clock: Clock;
  readonly logError: (message: string, error: unknown) => void;
}

interface TrackedConnection extends OpenConnection {
  readonly link: Link;
  notedAt: number;
}

/** Decides who a connection is, and knows which are open. */
export class Authenticator {
  readonly devices: Devices;
  readonly feed = new Feed<ConnectionList, ConnectionList>(() => this.#list(), 0);
  readonly waiting = new Feed<number, number>(() => this.#pairing?.requests.length ?? 0, 0);
  /** The token that is written to `host.json`. */
  token = newSecret();
  readonly #options: AuthenticatorOptions;
  readonly #visits = new Set<TrackedConnection>();
  /** When each device last sent a command. It is stored with its next use, so that no command waits for the disk. */
  readonly #changedAt = new Map<string, number>();
  #pairing: PairingRequests | undefined;

  constructor(options: AuthenticatorOptions) {
    this.#options = options;
    this.devices = new Devices(options.database, options.clock);
  }

  async pairing(): Promise<PairingRequests> {
    const { PairingRequests } = await import("./pairing-requests.ts");
    const { clock, logError } = this.#options;
    return (this.#pairing ??= new PairingRequests({
      clock,
      devices: this.devices,
      failed: (error) => logError("A paired device could not be stored", error),
      changed: () => {
        this.waiting.publish(this.waiting.snapshot());
        this.changed();
      },
    }));
  }

  accept(channel: Channel, arrival: Arrival, options: Omit<AcceptOptions, "authenticate" | "clock">): Link {
    const { clock } = this.#options;
    const { trust, address, user } = arrival;
    const { once } = options;
    let visit: TrackedConnection | undefined;
    const link: Link = acceptClient(channel, {
      ...options,
      clock,
      authenticate: (credential) => this.#admit(credential, arrival),
      pair: async (asked) => (await this.pairing()).hear(asked, link, arrival),
      signedIn: (session, client, caller) => {
        const since = clock.now();
        visit = { device: caller.device, client: client ?? "unknown", since, trust, address, user, link, notedAt: 0 };
        this.#visits.add(visit);
        this.#noteUse(visit, NOTE_USE_MS);
        options.signedIn?.(session, client, caller);
        this.changed();
      },
      ponged: () => visit && clock.now() - visit.notedAt > NOTE_USE_MS && this.#noteUse(visit, 0),
      once:
        once &&
        ((id, run) => {
          if (visit) this.#changedAt.set(visit.device, clock.now());
          return once(id, run);
        }),
      closed: (fault) => {
        if (visit && this.#visits.delete(visit)) {
          this.#noteUse(visit, 0);
          this.changed();
        }
        options.closed(fault);
      },
    });
    return link;
  }

  /** Closes a device's connections, and ignores whatever they still send. */
  disconnectDevice(device: string): void {
    for (const visit of this.#visits) if (visit.device === device) visit.link.close();
  }

  changed(): void {
    this.feed.publish(this.#list());
  }

  #list(): ConnectionList {
    return {
      requests: this.#pairing?.requests ?? [],
      links: this.#pairing?.links ?? [],
      devices: this.devices.list().map((device) => this.#withLastChange(device)),
      open: [...this.#visits].map(({ link: _link, notedAt: _notedAt, ...open }) => open),
    };
  }

  #withLastChange(device: Device): Device {
    return { ...device, changedAt: this.#changedAt.get(device.id) ?? device.changedAt };
  }

  #noteUse(visit: TrackedConnection, unlessWithinMs: number): void {
    const now = (visit.notedAt = this.#options.clock.now());
    try {
      const device = visit.device === HOST_TOKEN ? undefined : this.devices.get(visit.device);
      if (device && now - device.usedAt >= unlessWithinMs)
        this.devices.save({ ...this.#withLastChange(device), usedAt: now });
    } catch (error) {
      // A full disk must not lock anybody out.
      this.#options.logError("A device's last use could not be stored", error);
    }
  }

  #admit({ token, signIn }: Credential, { trust }: Arrival): Admission | undefined {
    const callerOf = ({ id, access }: Device): Caller => ({ device: id, access });
    const known = this.devices.withToken(token);
    if (trust !== "loopback") return known && known.access !== "owner" ? callerOf(known) : undefined;
    if (timingSafeEqual(Buffer.from(digest(token)), Buffer.from(digest(this.token))))
      return { device: HOST_TOKEN, access: "owner" };
    if (signIn) {
      const isOwnerAlready = known?.access === "owner";
      this.devices.redeem(signIn.code, isOwnerAlready ? undefined : signIn);
      // The token is looked up even if the code is used up, so that a client can repeat a hello whose answer was lost.
      const renewed = isOwnerAlready ? undefined : this.devices.withToken(signIn.token);
      if (renewed) return { ...callerOf(renewed), renewed: true };
    }
    return known && callerOf(known);
  }
}
