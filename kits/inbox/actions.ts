import type { Workbench } from "tau/kit/view";
import { railMarks } from "../thread-rail/protocol.ts";
import { inboxEntries, type InboxEntry, openEntry, PAGE } from "./entries.ts";
import { peerOf } from "./hosts.ts";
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

export function dismiss(workbench: Workbench, { machine, threadId: thread, at, reason }: InboxEntry): void {
  const peer = peerOf(workbench, machine);
  workbench.attempt(async () => {
    await peer.ask(inbox, "dismiss", { thread, at });
    // Otherwise its row would stay unread, and the user would have to clear it a second time.
    // No reply is awaited, because the thread list may be off.
    if (reason === "done") peer.send(railMarks, "mark", { thread, changes: { seen: at } });
  });
}
