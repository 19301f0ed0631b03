import { kitState } from "tau/kit/view";
import { threadInView } from "../thread-rail/api.ts";
import { type HostInbox, hostInboxes, inboxCount, inboxEntries, type InboxEntry } from "./entries.ts";
import { hostsOf, peerOf } from "./hosts.ts";
import { byUrgency } from "./items.ts";
import { inbox } from "./protocol.ts";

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

  // The thread list records what has been read. While it is off, the inbox has to be told.
  const dismissRead = (): void => {
    const listed = kits.current.status === "ready" ? kits.current.state.kits : [];
    if (!listed.some(({ manifest, status }) => manifest.id === "tau.thread-rail" && status === "off")) return;
    const thread = threadInView(workbench);
    const item = hostInboxes.current[0]?.items?.find(
      ({ reason, threadId }) => reason === "done" && threadId === thread,
    );
    if (item && workbench.access.current !== "read")
      workbench.peer.send(inbox, "dismiss", { thread: item.threadId, at: item.at });
  };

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
    dismissRead();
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
