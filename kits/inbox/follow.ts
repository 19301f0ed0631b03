import { peerOn } from "tau/kit";
import { kitState, type Workbench } from "tau/kit/view";
import type { Peer } from "../common/api.ts";
import { threadInView } from "../thread-rail/api.ts";
import { type HostInbox, hostInboxes, inboxCount, inboxEntries, type InboxEntry } from "./entries.ts";
import { byUrgency } from "./items.ts";
import { inbox } from "./protocol.ts";

export function peerOf({ peer, whereabouts }: Workbench, machine: string | undefined): Peer {
  if (machine === whereabouts.machine) return peer;
  return machine === undefined ? whereabouts.home : peerOn(whereabouts.home, machine);
}

/** A paired device is refused the list of machines, so it has only the host on screen. */
function hostsOf({ whereabouts: { machine: shown, machines } }: Workbench): HostInbox[] {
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

function publish(hosts: readonly HostInbox[], isBeingRead: (entry: InboxEntry) => boolean): void {
  const entries = hosts
    .flatMap(({ items = [], machine, machineName, readOnly }) =>
      items.map((item) => ({ ...item, machine, machineName, readOnly, key: `${machine ?? ""}/${item.threadId}` })),
    )
    .filter((entry) => !isBeingRead(entry))
    .toSorted(byUrgency);
  inboxEntries.set(entries);
  inboxCount.set(entries.length);
  hostInboxes.set(hosts);
}

/** Keeps the page's inbox in step with that of each machine. */
export const follower = kitState((workbench, { signal, atEnd }) => {
  const { whereabouts, kits, route, settingsRoute } = workbench;
  const watchOn = (machine: string | undefined) => peerOf(workbench, machine).watch(inbox);
  const watches = new Map<string | undefined, ReturnType<typeof watchOn>>();
  // The host learns a moment later that the user has seen it, and the item would flash up until then.
  const isBeingRead = ({ reason, machine, threadId }: InboxEntry): boolean =>
    reason === "done" && machine === whereabouts.machine && threadId === threadInView(workbench);

  const update = (): void => {
    const hosts = hostsOf(workbench);
    for (const [machine, watch] of watches)
      if (!hosts.some((host) => host.machine === machine) && watches.delete(machine)) watch.close();
    for (const { machine } of hosts.filter((host) => !watches.has(host.machine))) {
      const watch = watchOn(machine);
      watches.set(machine, watch);
      watch.subscribe(update);
    }
    const read = (host: HostInbox): HostInbox => {
      const now = watches.get(host.machine)?.current;
      const refusal = now?.status === "refused" ? now.refusal.message : undefined;
      return { ...host, items: now?.status === "ready" ? now.state : undefined, problem: host.problem ?? refusal };
    };
    publish(hosts.map(read), isBeingRead);
  };
  const retry = (): void => watches.forEach((watch) => watch.retry());

  for (const source of [whereabouts.machines, route, settingsRoute]) atEnd(source.subscribe(update));
  // A machine that refused may have been paired again, or may have turned its inbox on.
  for (const source of [whereabouts.machines, kits]) atEnd(source.subscribe(retry));
  for (const event of ["focus", "blur"]) addEventListener(event, update, { signal });
  atEnd(() => {
    watches.forEach((watch) => watch.close());
    publish([], isBeingRead);
  });
  update();
  return { retry };
});
