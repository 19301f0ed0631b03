import { Drafts } from "../../machines/client/composer/drafts.ts";
import type { DeviceStorage } from "../../machines/client/device/device-storage.ts";
import { storageOn } from "../../machines/client/device/storage-by-host.ts";
import { addressOn, type HostLocation } from "../../machines/client/link/host-location.ts";
import { type Readable, Store } from "../../machines/client/store.ts";
import type { Access, Peer } from "../../machines/protocol/actor.ts";
import { remoteHostId, machines, peerOn } from "../../machines/protocol/remote-hosts.ts";

const given = new URLSearchParams(location.search).get("machine");
/** A page shows one machine for as long as it is loaded. An id that is none names no machine, rather than this one. */
export const SHOWN_MACHINE = given === null ? undefined : (remoteHostId.safeParse(given).data ?? "-");

const leftAt = (machine: string | undefined): string => `tau.left-at.${machine ?? ""}`;

interface Dependencies {
  readonly peer: Peer;
  readonly access: Readable<Access>;
  readonly storage: DeviceStorage;
}

/** Takes the page's link, access and storage to the machine that its address names. */
export function locate(home: Dependencies): Dependencies & { whereabouts: HostLocation } {
  let list: HostLocation["machines"] | undefined;
  const whereabouts: HostLocation = {
    machine: SHOWN_MACHINE,
    home: home.peer,
    get machines() {
      return (list ??= home.peer.watch(machines));
    },
    draftsOn: (machine) => new Drafts(storageOn(home.storage, machine)),
    go(machine, query) {
      sessionStorage.setItem(leftAt(SHOWN_MACHINE), location.search);
      location.assign(`/${(!query && sessionStorage.getItem(leftAt(machine))) || addressOn(machine, query)}`);
    },
  };
  if (SHOWN_MACHINE === undefined) return { ...home, whereabouts };

  const access = new Store<Access>("read");
  whereabouts.machines.subscribe(() => {
    const { current } = whereabouts.machines;
    const granted = current.status === "ready" && current.state.find(({ id }) => id === SHOWN_MACHINE)?.access;
    if (granted) access.set(granted);
  });
  return {
    peer: peerOn(home.peer, SHOWN_MACHINE),
    storage: storageOn(home.storage, SHOWN_MACHINE),
    access,
    whereabouts,
  };
}
