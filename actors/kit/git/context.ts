import { services } from "../../../machines/protocol/kit-services.ts";
import type { KitHost } from "../kit-host.ts";
import { Git } from "./git.ts";
import { SavedCopies } from "./saved-copies.ts";

/** What the library's jobs need of the kit that runs them. */
export interface GitContext extends Pick<KitHost, "peer" | "jobs" | "logged"> {
  readonly git: Git;
  readonly copies: SavedCopies;
}

/** Makes the `GitContext` of a host part. */
export function gitContext({ peer, jobs, logged }: Pick<KitHost, "peer" | "jobs" | "logged">): GitContext {
  const git = new Git(() => peer.ask(services, "environment", {}));
  const copies = new SavedCopies(async () => (await peer.ask(services, "folders", {})).state);
  return { git, peer, jobs, logged, copies };
}
