// What other kits' views may use of the inbox.
import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import { defineSlot } from "tau/kit";

export { type HostInbox, hostInboxes, inboxEntries, openThreadOn } from "./entries.ts";
export { hostsOf, type KnownHost, peerOf } from "./hosts.ts";

/** How the inbox and the thread list draw a status that a kit reports. */
export interface InboxReason {
  /** The name under which the kit sets the status. */
  readonly status: string;
  readonly icon: LucideIcon;
  /** Buttons for the open item in the inbox. They are drawn only for a thread of the host on screen. */
  readonly Actions?: ComponentType<{ thread: string }>;
}

export const inboxReasons = defineSlot(
  "inboxReasons",
  (reasons: readonly InboxReason[]) => new Map(reasons.map((reason) => [reason.status, reason])),
);
