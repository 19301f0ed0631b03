import { Refusal } from "../../machines/protocol/refusal.ts";
import type { Served } from "../../transports/served.ts";
import { ModelCatalog } from "./model-catalog.ts";
import { serveSignIn } from "./sign-in.ts";
import type { HostDependencies } from "./thread/dependencies.ts";

/** Each runtime's catalog and sign-in, made when they are first needed. */
export class RuntimeActors {
  readonly #world: HostDependencies;
  readonly #changed: () => void;
  readonly #catalogs = new Map<string, ModelCatalog>();
  readonly #signIns = new Map<string, Served>();

  constructor(world: HostDependencies, changed: () => void) {
    this.#world = world;
    this.#changed = changed;
  }

  catalogOf(runtime: string): ModelCatalog {
    const world = this.#world;
    const catalog = this.#catalogs.get(runtime) ?? new ModelCatalog(world.runtimes.get(runtime), world, this.#changed);
    this.#catalogs.set(runtime, catalog);
    return catalog;
  }

  signInTo(runtime: string): Served {
    const { runtimes, clock, inspect } = this.#world;
    const known = this.#signIns.get(runtime);
    if (known) return known;
    const { accounts } = runtimes.get(runtime);
    if (!accounts) throw new Refusal("invalid", `${runtime} has its own sign-in, outside Tau.`);
    const { served, actor } = serveSignIn(accounts, clock, () => this.catalogOf(runtime).refresh(true));
    inspect(`sign-in/${runtime}`, actor);
    this.#signIns.set(runtime, served);
    return served;
  }

  /** Refreshes in the background, and only the runtimes in use. Asking the others would start programs that nobody needs. */
  renew(ask: (catalog: ModelCatalog) => Promise<unknown>): void {
    const { runtimes, logError } = this.#world;
    for (const { id } of runtimes.values())
      if (id === "pi" || this.#catalogs.has(id))
        ask(this.catalogOf(id)).catch((error: unknown) => logError("The models could not be listed", error));
  }

  /** A runtime of an installed kit becomes available a moment after the host starts. */
  whenOffered<Result>(runtime: string, work: () => Result): Result | Promise<Awaited<Result>> {
    const { runtimes } = this.#world;
    const ids = (): string[] => runtimes.values().map(({ id }) => id);
    if (ids().includes(runtime)) return work();
    return runtimes.settled().then(async (): Promise<Awaited<Result>> => {
      if (ids().includes(runtime)) return await work();
      throw new Refusal("not-found", `There is no runtime ${runtime}. Choose one of: ${ids().join(", ")}.`);
    });
  }
}
