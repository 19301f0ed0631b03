import type { Peer, Watch } from "../../protocol/actor.ts";
import type { RemoteHostInfo } from "../../protocol/remote-hosts.ts";
import type { Drafts } from "../composer/drafts.ts";

type Query = Readonly<Record<string, string>>;

/** Which machine a page shows, and its way to the others. In all of it, `undefined` is this computer. */
export interface HostLocation {
  readonly machine: string | undefined;
  /** The host that served the page, whichever machine it shows. */
  readonly home: Peer;
  /** Refused on a paired device. */
  readonly machines: Watch<RemoteHostInfo[], RemoteHostInfo[]>;
  draftsOn(hostId: string | undefined): Drafts;
  /** Loads the page anew: at `query`, or where that machine was left. */
  go(hostId: string | undefined, query?: Query): void;
}

/** Returns the query of the page's address for a thread on that machine. */
export function addressOn(hostId: string | undefined, query: Query = {}): string {
  const search = new URLSearchParams({ ...query, ...(hostId !== undefined && { machine: hostId }) }).toString();
  return search && `?${search}`;
}
