// The page's inbox: the items of every machine, in one list.
import { Store, type Workbench } from "tau/kit/view";
import type { InboxItem } from "./protocol.ts";

export interface HostInbox {
  /** `undefined` is the host that served the page. */
  readonly machine: string | undefined;
  /** Absent for the host on screen. */
  readonly machineName?: string;
  readonly readOnly?: boolean;
  /** Absent until the host has answered, and while it refuses. */
  readonly items?: readonly InboxItem[];
  /** Why its items are missing or may be out of date. */
  readonly problem?: string;
}

export interface InboxEntry extends InboxItem, Pick<HostInbox, "machine" | "machineName" | "readOnly"> {
  /** The same for every item of one thread. */
  readonly key: string;
}

/** The host on screen comes first. These stores are empty while the kit is off. */
export const hostInboxes = new Store<readonly HostInbox[]>([]);
/** Most urgent first. */
export const inboxEntries = new Store<readonly InboxEntry[]>([]);
export const inboxCount = new Store(0);
/** The key of the entry that is open on the inbox's page. */
export const openEntry = new Store<string | undefined>(undefined);

export const PAGE = "inbox";

/** A thread on another machine takes the page to that machine. */
export function openThreadOn(
  { whereabouts, navigation }: Workbench,
  machine: string | undefined,
  thread: string,
): void {
  if (machine === whereabouts.machine) navigation.chooseThread(thread);
  else whereabouts.go(machine, { thread });
}
