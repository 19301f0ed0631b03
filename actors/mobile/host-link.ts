// The workbench's link to a saved host.
import { logInPage } from "../../machines/client/device/page-log.ts";
import { withEndpoints } from "../../machines/client/link/direct-route.ts";
import type { Pairing } from "../../machines/client/link/pairing.ts";
import { Store } from "../../machines/client/store.ts";
import type { SavedHost } from "../../machines/mobile/hosts.ts";
import type { Access } from "../../machines/protocol/actor.ts";
import { deviceName } from "../../machines/protocol/frames.ts";
import { network } from "../../machines/protocol/network.ts";
import type { Channel } from "../../transports/channel.ts";
import type { SignedInLink } from "../browser/sign-in.ts";
import { connect } from "../client/connection.ts";
import { openDirect } from "../client/direct.ts";
import { LinkFault } from "../client/link-fault.ts";
import { askToPair } from "../client/pair.ts";
import { realClock as clock } from "../system/clock.ts";
import { DEVICE_NAME } from "./pairing.ts";
import { saveHost } from "./saved-hosts.ts";
import { pinnedDialer } from "./socket.ts";

const KEY_CHANGED =
  "A computer at this host's address has a different key, so Tau sent it nothing. If you know why the key changed, remove the host and add it again.";

/** A channel that can be used at once, while `open` is still choosing an address. */
function whenOpened(open: (signal: AbortSignal) => Promise<Channel>): Channel {
  const stop = new AbortController();
  const opening = open(stop.signal);
  // The listener hears of a failure, as a closed channel.
  const opened = new Promise<Channel>((resolve) => void opening.then(resolve, () => stop.abort()));
  return {
    listen: (listener) =>
      void opening.then(
        (channel) => channel.listen(listener),
        () => listener.closed(),
      ),
    send: (packet, written) => void opened.then((channel) => channel.send(packet, written)),
    // This runs after the calls of `send` that came before it.
    close: () => queueMicrotask(() => stop.abort()),
  };
}

/** Each connection goes to the first of the host's addresses that answers with its key. */
export function linkTo(saved: SavedHost, problem: Store<string | undefined>): SignedInLink {
  let host = saved;
  let stored = JSON.stringify(saved);
  const access = new Store<Access>("read");
  const device = new Store<string | undefined>(undefined);
  const change = async (changes: Partial<SavedHost>): Promise<void> => {
    host = { ...host, ...changes };
    const text = JSON.stringify(host);
    if (text !== stored) await saveHost(host);
    // A write that has failed is repeated with the next connection.
    stored = text;
  };
  const open = (signal: AbortSignal): ReturnType<typeof openDirect> =>
    openDirect(pinnedDialer.dial, host.route, signal).catch((error: unknown) => {
      // On another network a stranger may have the host's address, so the link keeps trying.
      const isWrongKey = error instanceof LinkFault && error.status === "key-changed";
      problem.set(isWrongKey ? KEY_CHANGED : undefined);
      throw isWrongKey ? new Error(KEY_CHANGED) : error;
    });
  const followAddresses = async (): Promise<void> => {
    const { name, endpoints } = await connection.peer.ask(network, "identity", {});
    await change({ name: deviceName.safeParse(name).data ?? host.name, route: withEndpoints(host.route, endpoints) });
  };

  const connection = connect({
    dial: () => whenOpened(open),
    credential: () => ({ token: host.token }),
    client: "mobile",
    clock,
    welcomed(welcome) {
      problem.set(undefined);
      device.set(welcome.device);
      access.set(welcome.access);
      followAddresses().catch(logInPage("The host's addresses could not be updated"));
    },
  });

  const ask: Pairing["ask"] = async (options) => {
    const opened = await open(options.signal);
    await change({ token: (await askToPair({ ...options, dial: () => opened, clock, name: DEVICE_NAME })).token });
    connection.actor.send({ type: "wake" });
  };
  const invitation = new Store<string | undefined>(undefined);
  return { ...connection, access, pairing: { device, invitation, lastAccess: () => "paired", ask } };
}
