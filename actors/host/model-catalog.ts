import type { Actor } from "xstate";
import * as z from "zod/mini";
import { createActorWith } from "../../machines/effects.ts";
import { catalogForReaders } from "../../machines/host/for-readers.ts";
import { type Listed, modelListMachine } from "../../machines/host/model-list.ts";
import { isCovered } from "../../machines/host/usage.ts";
import {
  type Catalog,
  catalog,
  type Model,
  modelsProtocol,
  type SlashCommand,
} from "../../machines/protocol/models.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { RedactedFeed } from "../../transports/redacted-feed.ts";
import { serve, type Served } from "../../transports/served.ts";
import type { Runtime } from "./runtime.ts";
import { Memo } from "./store/memos.ts";
import type { HostDependencies } from "./thread/dependencies.ts";

const COMMANDS_FRESH_MS = 10_000;

const remembered = z.object({ fingerprint: z.string(), catalog });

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
  readonly #actor: Actor<typeof modelListMachine>;
  readonly #feed = new RedactedFeed(
    () => this.#known ?? null,
    (known) => known && catalogForReaders(known),
  );
  /** What was published last. The actor's snapshot still has the previous one while it publishes. */
  #known: Catalog | undefined;
  #commands: { cwd: string; at: number; list: Promise<SlashCommand[]> } | undefined;
  #requests = 0;

  constructor(runtime: Runtime, world: HostDependencies, changed: () => void) {
    this.#runtime = runtime;
    this.#world = world;
    const memo = new Memo(world.database, `models/${runtime.id}`, remembered);
    const list = async (before?: Catalog): Promise<Catalog> => {
      const listed = await runtime.models.list();
      return { ...listed, models: withAddedDates(listed.models, before?.models ?? [], world.clock.now()) };
    };
    const publish = (listed: Listed): void => {
      this.#known = listed.catalog;
      try {
        this.#feed.publish(listed.catalog);
        changed();
        memo.write(listed);
      } catch (error) {
        world.logError("The model list could not be stored", error);
      }
    };
    const stored = memo.read();
    this.#known = stored?.catalog;
    this.#actor = createActorWith(modelListMachine, { list, publish }, { input: stored }).start();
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
    const id = ++this.#requests;
    return new Promise((resolve) => {
      const answers = this.#actor.on("refreshed", (answer) => {
        if (!answer.ids.includes(id)) return;
        answers.unsubscribe();
        resolve(answer.catalog);
      });
      this.#actor.send({ type: "refresh", id, fingerprint, force });
    });
  }

  /** Drops the cached catalog and commands, and asks the runtime again. */
  reload(): Promise<Catalog> {
    this.#commands = undefined;
    return this.refresh(true);
  }

  isCovered(model: string): boolean {
    return isCovered(this.#known, model);
  }

  /** Refuses a model that the runtime does not offer. It does not wait if the model is already known. */
  check(model: string | undefined, cwd: string): Promise<void> | undefined {
    const offers = (listed?: Catalog): boolean => listed?.models.some(({ key }) => key === model) ?? false;
    if (model === undefined || offers(this.#known)) return undefined;
    return (async () => {
      if (offers(await this.refresh()) || offers(await this.#runtime.models.list(cwd))) return;
      const { program, problem } = this.#known ?? {};
      if (program && problem) throw new Refusal("failed", problem);
      const lists = `tau models${program ? ` --runtime ${this.#runtime.id}` : ""}`;
      throw new Refusal("not-found", `There is no model ${model}. \`${lists}\` lists the models that are set up.`);
    })();
  }

  /** Listing the commands starts a process, so the answer is cached for a moment. */
  #commandsIn(cwd: string): Promise<SlashCommand[]> {
    const now = this.#world.clock.now();
    if (this.#commands?.cwd !== cwd || now - this.#commands.at > COMMANDS_FRESH_MS)
      this.#commands = { cwd, at: now, list: this.#runtime.commands(cwd) };
    return this.#commands.list;
  }
}
