import type { ClientContext, NewSessionResponse, SessionConfigOption } from "@agentclientprotocol/sdk";
import type { AgentPrompt, Driver } from "./host-api.ts";

/** `models` is from before the protocol had `configOptions`. */
export type Offered = Omit<NewSessionResponse, "sessionId"> & {
  models?: { currentModelId: string; availableModels: { modelId: string; name: string }[] } | null;
};

interface Choice {
  readonly options: readonly { value: string; name: string }[];
  /** The value that the agent started with. */
  readonly usual: string;
  current: string;
  readonly set: (value: string) => Promise<unknown>;
}

/** A session's models, thinking levels and modes, in whichever of the protocol's ways the agent lists them. */
export class Choices {
  readonly #provider: string;
  readonly #label: string;
  readonly #model: Choice | undefined;
  readonly #thinking: Choice | undefined;
  readonly #mode: Choice | undefined;

  constructor(
    agent: ClientContext,
    sessionId: string,
    { configOptions, models, modes }: Offered,
    about: { provider: string; label: string },
  ) {
    const choice = (usual: string, options: Choice["options"], set: Choice["set"]): Choice => ({
      usual,
      current: usual,
      options,
      set,
    });
    const configured = (wanted: string): Choice | undefined => {
      const option: SessionConfigOption | undefined = configOptions?.find(({ category }) => category === wanted);
      if (option?.type !== "select") return undefined;
      const options = option.options.flatMap((entry) => ("group" in entry ? entry.options : entry));
      return choice(option.currentValue, options, (value) =>
        agent.request("session/set_config_option", { sessionId, configId: option.id, value }),
      );
    };
    this.#provider = about.provider;
    this.#label = about.label;
    this.#thinking = configured("thought_level");
    this.#model = configured("model");
    this.#mode = configured("mode");
    if (models) {
      const options = models.availableModels.map(({ modelId: value, name }) => ({ value, name }));
      this.#model ??= choice(models.currentModelId, options, (modelId) =>
        agent.request("session/set_model", { sessionId, modelId }),
      );
    }
    if (modes) {
      const options = modes.availableModes.map(({ id: value, name }) => ({ value, name }));
      this.#mode ??= choice(modes.currentModeId, options, (modeId) =>
        agent.request("session/set_mode", { sessionId, modeId }),
      );
    }
  }

  get model(): string {
    return this.#keyOf(this.#model?.current ?? "default");
  }

  catalog(images: boolean): Awaited<ReturnType<Driver["describe"]>> {
    const usual = this.#model?.usual ?? "default";
    const listed = this.#model?.options ?? [];
    const unlisted = listed.some(({ value }) => value === usual)
      ? []
      : [{ value: usual, name: this.#model ? usual : this.#label }];
    const thinkingLevels = this.#thinking?.options.map(({ value }) => value) ?? [];
    const modes = this.#mode?.options.filter(({ value }) => value !== "default" && value !== this.#mode?.usual) ?? [];
    return {
      models: [...unlisted, ...listed].map(({ value, name }) => {
        const key = this.#keyOf(value);
        return {
          key,
          name,
          provider: key.slice(0, key.indexOf("/")),
          contextWindow: 0,
          thinkingLevels,
          images,
          subscription: false,
        };
      }),
      defaultModel: this.#keyOf(usual),
      defaultThinking: this.#thinking?.usual,
      modes: modes.map(({ value: id, name: label }) => ({ id, label })),
    };
  }

  async apply({ model, thinking, mode }: AgentPrompt): Promise<void> {
    const values = [this.#model?.usual ?? "", ...(this.#model?.options.map(({ value }) => value) ?? [])];
    const wanted = values.find((value) => this.#keyOf(value) === model);
    if (model !== undefined && this.#model && wanted === undefined)
      throw new Error(`${this.#label} has no model ${model}.`);
    await this.#set(this.#model, wanted);
    await this.#set(this.#thinking, this.#thinking?.options.find(({ value }) => value === thinking)?.value);
    await this.#set(this.#mode, mode === "default" ? this.#mode?.usual : mode);
  }

  /** The agent has changed its mode. Gives Tau's name for it. */
  modeChanged(mode: string): string {
    if (this.#mode) this.#mode.current = mode;
    return mode === this.#mode?.usual ? "default" : mode;
  }

  async #set(choice: Choice | undefined, value: string | undefined): Promise<void> {
    if (!choice || value === undefined || value === choice.current) return;
    await choice.set(value);
    choice.current = value;
  }

  #keyOf(model: string): string {
    return model.includes("/") ? model : `${this.#provider}/${model}`;
  }
}
