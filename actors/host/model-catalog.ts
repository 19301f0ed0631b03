import * as z from "zod/mini";
import { type Catalog, catalog, modelsProtocol, type SlashCommand } from "../../machines/protocol/models.ts";
import { messageOf, Refusal } from "../../machines/protocol/refusal.ts";
import { Feed } from "../../transports/feed.ts";
import { serve, type Served } from "../../transports/served.ts";
import type { Runtime } from "./runtime.ts";
import { Memo } from "./store/memos.ts";
import type { World } from "./thread/surroundings.ts";

const COMMANDS_FRESH_MS = 10_000;

const remembered = z.object({ fingerprint: z.string(), catalog });
type Remembered = z.infer<typeof remembered>;

/** A runtime's models, kept in the store so that showing them starts no runtime. */
export class ModelCatalog {
  readonly served: Served;
  readonly #runtime: Runtime;
  readonly #world: World;
  readonly #changed: () => void;
  readonly #memo: Memo<Remembered>;
  readonly #feed = new Feed<Catalog | null, Catalog | null>(() => this.#known?.catalog ?? null);
  #known: Remembered | undefined;
  #commands: { cwd: string; at: number; list: Promise<SlashCommand[]> } | undefined;
  #asking: Promise<Catalog> | undefined;

  constructor(runtime: Runtime, world: World, changed: () => void) {
    this.#changed = changed;
    this.#runtime = runtime;
    this.#world = world;
    this.#memo = new Memo(world.database, `models/${runtime.id}`, remembered);
    this.#known = this.#memo.read();
    this.served = serve(
      modelsProtocol,
      { refresh: ({ force }) => this.refresh(force), commands: ({ cwd }) => this.#commandsIn(cwd) },
      this.#feed,
    );
  }

  async refresh(force = false): Promise<Catalog> {
    const fingerprint = await this.#runtime.models.fingerprint();
    if (!force && this.#known?.fingerprint === fingerprint) return this.#known.catalog;
    return (this.#asking ??= this.#ask(fingerprint).finally(() => (this.#asking = undefined)));
  }

  isCovered(model: string): boolean {
    return this.#known?.catalog.models.find(({ key }) => key === model)?.subscription ?? false;
  }

  /** Refuses a model that the runtime does not offer. For a model it is known to offer there is nothing to wait for. */
  check(model: string | undefined, cwd: string): Promise<void> | undefined {
    const offers = (listed?: Catalog): boolean => listed?.models.some(({ key }) => key === model) ?? false;
    if (model === undefined || offers(this.#known?.catalog)) return undefined;
    return (async () => {
      if (offers(await this.refresh()) || offers(await this.#runtime.models.list(cwd))) return;
      throw new Refusal(
        "not-found",
        `There is no model ${model} to use. \`tau models\` lists the ones that are set up.`,
      );
    })();
  }

  /** Asking takes a process, so the answer is shared for a moment. */
  #commandsIn(cwd: string): Promise<SlashCommand[]> {
    const now = this.#world.clock.now();
    if (this.#commands?.cwd !== cwd || now - this.#commands.at > COMMANDS_FRESH_MS)
      this.#commands = { cwd, at: now, list: this.#runtime.commands(cwd) };
    return this.#commands.list;
  }

  async #ask(fingerprint: string): Promise<Catalog> {
    try {
      this.#known = { fingerprint, catalog: await this.#runtime.models.list() };
    } catch (error) {
      // No fingerprint, so the next look asks again.
      this.#known = {
        fingerprint: "",
        catalog: { models: [], modes: [], ...this.#known?.catalog, problem: messageOf(error) },
      };
    }
    this.#feed.publish(this.#known.catalog);
    this.#changed();
    try {
      this.#memo.write(this.#known);
    } catch (error) {
      this.#world.logError("The model list could not be stored", error);
    }
    return this.#known.catalog;
  }
}
