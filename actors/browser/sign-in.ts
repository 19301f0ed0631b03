import type { DeviceStorage } from "../../machines/client/device/device-storage.ts";
import type { Pairing } from "../../machines/client/link/pairing.ts";
import { OutboxRecords } from "../../machines/client/outbox/records.ts";
import { Store } from "../../machines/client/store.ts";
import type { Access } from "../../machines/protocol/actor.ts";
import type { Credential } from "../../machines/protocol/frames.ts";
import type { Channel } from "../../transports/channel.ts";
import { dialFromBrowser } from "../../transports/web-socket.ts";
import { connect, type Connection } from "../client/connection.ts";
import { realClock as clock } from "../system/clock.ts";
import { dialWindow, IN_WINDOW } from "./window-port.ts";

const TOKEN_KEY = "tau.token";
const LAST_ACCESS_KEY = "tau.lastAccess";

const BROWSERS = { Edge: /Edg/, Firefox: /Firefox|FxiOS/, Chrome: /Chrome|CriOS/, Safari: /Safari/ };
const SYSTEMS = { iPhone: /iPhone/, iPad: /iPad/, Android: /Android/, Mac: /Mac/, Windows: /Win/, Linux: /Linux/ };

const among = (names: Record<string, RegExp>): string | undefined =>
  Object.entries(names).find(([, sign]) => sign.test(navigator.userAgent))?.[0];
export const systemName = (): string => among(SYSTEMS) ?? "some device";
const browserName = (): string => `${among(BROWSERS) ?? "A browser"} on ${systemName()}`;

export type SignedInLink = Connection & { access: Store<Access>; pairing: Pairing };

const newToken = (): string => crypto.randomUUID() + crypto.randomUUID();
const dial = (): Channel =>
  IN_WINDOW ? dialWindow("host") : dialFromBrowser(new URL("/link", location.href).href.replace(/^http/, "ws"));

/** Connects to the host that served this page. The token is not a cookie, which other local servers would receive. */
export function connectToHost(storage: DeviceStorage): SignedInLink {
  const access = new Store<Access>("read");
  const device = new Store<string | undefined>(undefined);
  const invitation = new Store<string | undefined>(undefined);
  let signIn: Credential["signIn"];
  // A token that the storage has no room for still lasts as long as the page.
  let held = newToken();
  const keep = (token: string): void => {
    new OutboxRecords(storage).markUnknownDevice();
    storage.set(TOKEN_KEY, (held = token));
  };
  /** Takes a link's code out of the address, so that it stays in no bookmark and no history entry. */
  const takeCode = (): void => {
    const fragment = location.hash.slice(1);
    if (!fragment) return;
    history.replaceState(null, "", location.pathname + location.search);
    const pairingCode = new URLSearchParams(fragment).get("pair");
    if (pairingCode !== null) return invitation.set(pairingCode.slice(0, 200));
    // A new token, since the one that this browser holds may have been revoked, or be a paired device's.
    signIn = { code: fragment.slice(0, 200), token: newToken(), name: browserName() };
    if (storage.get(TOKEN_KEY) === null) keep(signIn.token);
  };
  takeCode();

  const connection = connect({
    dial,
    credential: () => ({ token: storage.get(TOKEN_KEY) ?? held, signIn }),
    client: "web",
    clock,
    welcomed(welcome) {
      if (signIn && welcome.renewed) keep(signIn.token);
      signIn = undefined;
      device.set(welcome.device);
      access.set(welcome.access);
      storage.set(LAST_ACCESS_KEY, welcome.access === "owner" ? "owner" : "paired");
    },
  });

  const wake = (): void => connection.actor.send({ type: "wake" });
  addEventListener("hashchange", () => {
    takeCode();
    if (signIn && device.current !== undefined) connection.actor.send({ type: "link.closed" });
    wake();
  });
  // Another tab may have signed in meanwhile.
  addEventListener("focus", wake);
  addEventListener("online", wake);

  const ask: Pairing["ask"] = async (options) => {
    const { askToPair } = await import("../client/pair.ts");
    keep((await askToPair({ ...options, dial, clock, name: browserName() })).token);
    // A link that is open was greeted with the old token.
    connection.actor.send({ type: "link.closed" });
    wake();
  };
  const lastAccess: Pairing["lastAccess"] = () =>
    (["owner", "paired"] as const).find((kind) => kind === storage.get(LAST_ACCESS_KEY));
  return { ...connection, access, pairing: { device, invitation, lastAccess, ask } };
}
