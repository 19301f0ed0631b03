import type { Readable } from "../client/store.ts";

/** What the workbench sees of the mobile app around it. */
export interface MobileApp {
  /** Why the last attempt to reach the host failed, if the user can do more about it than wait. */
  readonly problem: Readable<string | undefined>;
  /** Leaves this host for the list of saved hosts. */
  showHosts(): void;
}
