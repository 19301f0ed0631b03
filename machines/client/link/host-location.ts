import type { Peer, Watch } from "../../protocol/actor.ts";
import type { RemoteHostInfo } from "../../protocol/remote-hosts.ts";
import type { Drafts } from "../composer/drafts.ts";

type Query = Readonly<Record<string, string>>;

/** Which host a page shows, and how it reaches the others. An id of `undefined` means the local host. */
export interface HostLocation {
  readonly machine: string | undefined;
  /** The host that served the page, whichever host the page shows. */
  readonly home: Peer;
  /** The list of remote hosts. A paired device may not watch it. */
  readonly machines: Watch<RemoteHostInfo[], RemoteHostInfo[]>;
  /** Returns the link to `query` on that host. */
  addressOn(hostId: string | undefined, query?: Query): string;
  draftsOn(hostId: string | undefined): Drafts;
  /** Reloads the page for that host, at `query` or else at the address that it last had there. */
  go(hostId: string | undefined, query?: Query): void;
}

/** Returns what an address names in order to show a kit's page, a draft or a thread. */
export function queryOf({ id, page }: { readonly id: string; readonly page?: string }, drafts: Drafts): Query {
  return page === undefined ? { [drafts.of(id).fresh ? "draft" : "thread"]: id } : { view: page };
}

/** Returns the query of the page's address for a thread on that host. */
export function addressOn(hostId: string | undefined, query: Query = {}): string {
  const search = new URLSearchParams({ ...query, ...(hostId !== undefined && { machine: hostId }) }).toString();
  return search && `?${search}`;
}
