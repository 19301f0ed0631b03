import { peerOn } from "tau/kit";
import type { Workbench } from "tau/kit/view";
import type { Peer } from "../common/api.ts";
import type { HostInbox } from "./entries.ts";

export type KnownHost = Omit<HostInbox, "items">;

export function peerOf({ peer, whereabouts }: Workbench, machine: string | undefined): Peer {
  if (machine === whereabouts.machine) return peer;
  return machine === undefined ? whereabouts.home : peerOn(whereabouts.home, machine);
}

/** A paired device is refused the list of machines, so it has only the host on screen. */
export function hostsOf({ whereabouts: { machine: shown, machines } }: Workbench): KnownHost[] {
  const listed = machines.current.status === "ready" ? machines.current.state : [];
  const others = [
    { machine: undefined, machineName: "this computer" },
    ...listed.map(({ id, name, access, problem }) => ({
      machine: id,
      machineName: name,
      readOnly: access === "read",
      problem,
    })),
  ];
  return [{ machine: shown }, ...others.filter(({ machine }) => machine !== shown)];
}
