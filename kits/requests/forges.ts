import type { Git } from "tau/kit/host";
import { services } from "tau/kit/host";
import type { KitHost } from "../common/host-api.ts";
import type { Forge, Tools } from "./forge.ts";
import { Traffic } from "./http.ts";
import { type Place, placeOf } from "./place.ts";
import { toolsOf } from "./tools.ts";

/** Finds the forge of a folder's branch, and connects to it with the user's own programs and logins. */
export class Forges {
  readonly traffic = new Traffic();
  readonly #host: KitHost;
  readonly #git: Git;

  constructor(host: KitHost, git: Git) {
    this.#host = host;
    this.#git = git;
  }

  async tools(): Promise<Tools> {
    const { peer, signal } = this.#host;
    return toolsOf(await peer.ask(services, "environment", {}), this.#git, signal, { traffic: this.traffic });
  }

  /** Without `branch`, it takes the one that is checked out. */
  async locate(cwd: string, branch?: string): Promise<Place> {
    // Asked without a folder, so that no project can name a server.
    const { servers } = await this.#host.peer.ask(services, "settings-of", { kit: "tau.requests" });
    return placeOf(cwd, this.#git, await this.tools(), servers, branch);
  }

  async connect(place: Place): Promise<Forge> {
    return place.provider.connect(await this.tools(), place);
  }
}
