import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { ModelRuntime } from "@earendil-works/pi-coding-agent";
import { parse } from "jsonc-parser";
import { type Entry, THINKING_LEVELS } from "./format.ts";

type PiModel = ReturnType<ModelRuntime["getModels"]>[number] & { readonly releasedAt?: number };

/** Pi offers a level unless it maps to null, and the two highest only if they map to a name. */
function thinkingOf(levels: readonly string[], like: PiModel): Partial<PiModel> {
  const mapped = THINKING_LEVELS.map((level): [string, string | null | undefined] => {
    const usual = level === "xhigh" || level === "max" ? level : undefined;
    return [level, levels.includes(level) ? (like.thinkingLevelMap?.[level] ?? usual) : null];
  });
  const reasoning = levels.some((level) => level !== "off");
  return { reasoning, thinkingLevelMap: reasoning ? Object.fromEntries(mapped) : undefined };
}

function builtOn(like: PiModel, entry: Entry): PiModel {
  const { id, name, price, thinkingLevels, releaseDate } = entry;
  const { input = like.input, contextWindow = like.contextWindow, maxTokens = like.maxTokens } = entry;
  return {
    ...like,
    ...(thinkingLevels && thinkingOf(thinkingLevels, like)),
    id,
    name,
    input,
    contextWindow,
    maxTokens,
    cost: { ...price, cacheRead: price.cacheRead ?? price.input, cacheWrite: price.cacheWrite ?? price.input },
    releasedAt: releaseDate === undefined ? undefined : Date.parse(releaseDate),
  };
}

function providersOfModelsJson(agentDir: string): string[] {
  const path = join(agentDir, "models.json");
  if (!existsSync(path)) return [];
  const read = parse(new TextDecoder().decode(readFileSync(path))) as { providers?: object } | undefined;
  return Object.keys(read?.providers ?? {});
}

/** Gives each provider the entries that it lacks, and keeps all that it has. */
export function addModels(runtime: ModelRuntime, agentDir: string, entries: readonly Entry[]): void {
  const usersOwn = providersOfModelsJson(agentDir);
  for (const [id, wanted] of Map.groupBy(entries, ({ provider }) => provider)) {
    const provider = runtime.getProvider(id);
    if (!provider || usersOwn.includes(id)) continue;
    const addedTo = (models: readonly PiModel[]): PiModel[] =>
      wanted.flatMap((entry) => {
        const like = models.find((model) => model.id === entry.like);
        return like && !models.some((model) => model.id === entry.id) ? builtOn(like, entry) : [];
      });
    if (addedTo(provider.getModels()).length === 0) continue;

    const registered = runtime.getRegisteredProviderConfig(id);
    if (registered) {
      // A whole provider would take the place of the extension's registration. This is merged into it.
      const headersOf = (model: PiModel): PiModel["headers"] =>
        registered.models?.find((defined) => defined.id === model.id)?.headers;
      const bases = provider.getModels().map((model) => ({ ...model, headers: headersOf(model) ?? model.headers }));
      runtime.registerProvider(id, {
        models: [...(registered.models ?? runtime.getAllModels(id)), ...addedTo(bases)],
      });
    } else {
      const added = (): PiModel[] => addedTo(provider.getModels());
      runtime.registerNativeProvider(
        // An extension's provider may be an instance of a class, whose methods a copy would lack.
        Object.assign(Object.create(provider) as typeof provider, provider, {
          getModels: () => [...provider.getModels(), ...added()],
          getAllModels: () => [...(provider.getAllModels?.() ?? provider.getModels()), ...added()],
        }),
      );
    }
  }
}
