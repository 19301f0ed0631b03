import pLimit from "p-limit";
import * as z from "zod/mini";
import { catalogForReaders } from "../../machines/host/for-readers.ts";
import { isCovered } from "../../machines/host/usage.ts";
import {
  type Catalog,
  catalog,
  type Model,
  modelsProtocol,
  type SlashCommand,
} from "../../machines/protocol/models.ts";
import { messageOf, Refusal } from "../../machines/protocol/refusal.ts";
import { RedactedFeed } from "../../transports/redacted-feed.ts";
import { serve, type Served } from "../../transports/served.ts";
import type { Runtime } from "./runtime.ts";
import { Memo } from "./store/memos.ts";
import type { HostDependencies } from "./thread/dependencies.ts";

const COMMANDS_FRESH_MS = 10_000;

const remembered = z.object({ fingerprint: z.string(), catalog });
type Remembered = z.infer<typeof remembered>;

/** Records when a known provider gains a model. The models of a new provider do not count as new. */
export function withAddedDates(models: readonly Model[], before: readonly Model[], now: number): Model[] {
  const known = new Map(before.map((model) => [model.key, model]));
  const providers = new Set(before.map(({ provider }) => provider));
  return models.map((model) => ({
    ...model,
    addedAt: known.has(model.key) ? known.get(model.key)?.addedAt : providers.has(model.provider) ? now : undefined,
  }));
}

/** A runtime's models, kept in the store so that showing them starts no runtime. */
export class ModelCatalog {
  readonly served: Served;
  readonly #runtime: Runtime;
  readonly #world: HostDependencies;
  readonly #changed: () => void;
  readonly #memo: Memo<Remembered>;
  readonly #feed = new RedactedFeed(
    () => this.#known?.catalog ?? null,
    (known) => known && catalogForReaders(known),
  );
  readonly #listings = pLimit(1);
  #known: Remembered | undefined;
  #commands: { cwd: string; at: number; list: Promise<SlashCommand[]> } | undefined;
  #asking: { fingerprint: string; answer: Promise<Catalog> } | undefined;

  constructor(runtime: Runtime, world: HostDependencies, changed: () => void) {
    this.#changed = changed;
    this.#runtime = runtime;
    this.#world = world;
    this.#memo = new Memo(world.database, `models/${runtime.id}`, remembered);
    this.#known = this.#memo.read();
    this.served = serve(
      modelsProtocol,
      {
        refresh: ({ force }, { caller }) =>
          caller?.access === "read" ? this.refresh().then(catalogForReaders) : this.refresh(force),
        commands: ({ cwd }) => this.#commandsIn(cwd),
      },
      this.#feed,
    );
  }

  async refresh(force = false): Promise<Catalog> {
    const fingerprint = await this.#runtime.models.fingerprint();
    // A pending answer may be for an earlier configuration, and would replace the current catalog.
    const isOvertaken = this.#asking !== undefined && this.#asking.fingerprint !== fingerprint;
    if (!force && !isOvertaken && this.#known?.fingerprint === fingerprint) return this.#known.catalog;
    if (this.#asking?.fingerprint !== fingerprint) {
      const answer = this.#listings(() => this.#ask(fingerprint));
      const asking = (this.#asking = { fingerprint, answer });
      void answer.finally(() => this.#asking === asking && (this.#asking = undefined));
    }
    return this.#asking.answer;
  }

  /** Drops the cached catalog and commands, and asks the runtime again. */
  reload(): Promise<Catalog> {
    this.#commands = undefined;
    return this.refresh(true);
  }

  isCovered(model: string): boolean {
    return isCovered(this.#known?.catalog, model);
  }

  /** Refuses a model that the runtime does not offer. For a model it is known to offer there is nothing to wait for. */
  check(model: string | undefined, cwd: string): Promise<void> | undefined {
    const offers = (listed?: Catalog): boolean => listed?.models.some(({ key }) => key === model) ?? false;
    if (model === undefined || offers(this.#known?.catalog)) return undefined;
    return (async () => {
      if (offers(await this.refresh()) || offers(await this.#runtime.models.list(cwd))) return;
      const { program, problem } = this.#known?.catalog ?? {};
      if (program && problem) throw new Refusal("failed", problem);
      const lists = `tau models${program ? ` --runtime ${this.#runtime.id}` : ""}`;
      throw new Refusal("not-found", `There is no model ${model} to use. \`${lists}\` lists the ones that are set up.`);
    })();
  }

  /** Listing the commands starts a process, so the answer is cached for a moment. */
  #commandsIn(cwd: string): Promise<SlashCommand[]> {
    const now = this.#world.clock.now();
    if (this.#commands?.cwd !== cwd || now - this.#commands.at > COMMANDS_FRESH_MS)
      this.#commands = { cwd, at: now, list: this.#runtime.commands(cwd) };
    return this.#commands.list;
  }

  async #ask(fingerprint: string): Promise<Catalog> {
    try {
      const listed = await this.#runtime.models.list();
      const models = withAddedDates(listed.models, this.#known?.catalog.models ?? [], this.#world.clock.now());
      // A program that failed may start the next time it is asked.
      const lasting = listed.program?.state === "failed" ? "" : fingerprint;
      this.#known = { fingerprint: lasting, catalog: { ...listed, models } };
    } catch (error) {
      // Without a fingerprint, the next refresh asks again.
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
