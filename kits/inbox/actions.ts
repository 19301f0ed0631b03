import type { Workbench } from "tau/kit/view";
import { inboxEntries, type InboxEntry, openEntry, PAGE } from "./entries.ts";
import { peerOf } from "./follow.ts";
import { inbox } from "./protocol.ts";

export function openInInbox({ navigation }: Workbench, key: string | undefined): void {
  openEntry.set(key);
  navigation.openPage(PAGE);
}

/** Opens the inbox at its first item. From there, it goes on to the next, and from the last to the first. */
export function openNext(workbench: Workbench): void {
  const entries = inboxEntries.current;
  const at = workbench.route.current.page === PAGE ? entries.findIndex(({ key }) => key === openEntry.current) : -1;
  openInInbox(workbench, entries[(at + 1) % entries.length]?.key);
}

export function dismiss(workbench: Workbench, { machine, threadId, at }: InboxEntry): void {
  workbench.attempt(() => peerOf(workbench, machine).ask(inbox, "dismiss", { thread: threadId, at }));
}
