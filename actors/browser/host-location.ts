import { Drafts } from "../../machines/client/composer/drafts.ts";
import type { DeviceStorage } from "../../machines/client/device/device-storage.ts";
import { storageOn } from "../../machines/client/device/storage-by-host.ts";
import { addressOn, type HostLocation } from "../../machines/client/link/host-location.ts";
import { type Readable, Store } from "../../machines/client/store.ts";
import type { Access, Peer } from "../../machines/protocol/actor.ts";
import { remoteHostId, machines, peerOn } from "../../machines/protocol/remote-hosts.ts";

const given = new URLSearchParams(location.search).get("machine");
/** A page shows one host for as long as it is loaded. An invalid id must not fall back to the local host. */
export const SHOWN_HOST_ID = given === null ? undefined : (remoteHostId.safeParse(given).data ?? "-");

const lastAddressKey = (hostId: string | undefined): string => `tau.left-at.${hostId ?? ""}`;

interface Dependencies {
  readonly peer: Peer;
  readonly access: Readable<Access>;
  readonly storage: DeviceStorage;
}

/** Points the page's link, access and storage at the host that its address names. */
export function locate(home: Dependencies): Dependencies & { whereabouts: HostLocation } {
  let list: HostLocation["machines"] | undefined;
  const whereabouts: HostLocation = {
    machine: SHOWN_HOST_ID,
    home: home.peer,
    get machines() {
      return (list ??= home.peer.watch(machines));
    },
    draftsOn: (hostId) => new Drafts(storageOn(home.storage, hostId)),
    addressOn,
    go(hostId, query) {
      sessionStorage.setItem(lastAddressKey(SHOWN_HOST_ID), location.search);
      location.assign(`/${(!query && sessionStorage.getItem(lastAddressKey(hostId))) || addressOn(hostId, query)}`);
    },
  };
  if (SHOWN_HOST_ID === undefined) return { ...home, whereabouts };

  const access = new Store<Access>("read");
  whereabouts.machines.subscribe(() => {
    const { current } = whereabouts.machines;
    const granted = current.status === "ready" && current.state.find(({ id }) => id === SHOWN_HOST_ID)?.access;
    if (granted) access.set(granted);
  });
  return {
    peer: peerOn(home.peer, SHOWN_HOST_ID),
    storage: storageOn(home.storage, SHOWN_HOST_ID),
    access,
    whereabouts,
  };
}
