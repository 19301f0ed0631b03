import { statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import type {
  AgentSession,
  AgentSessionServices,
  InlineExtension,
  ModelRuntime,
} from "@earendil-works/pi-coding-agent";
import { describeAddedFolders } from "../../../machines/host/added-folders.ts";
import { withoutSecrets } from "../../../machines/host/secrets.ts";
import type { Catalog, Completion, Provider, SlashCommand } from "../../../machines/protocol/models.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { modelOf } from "./choice.ts";
import { applyModelChanges } from "./model-changes.ts";
import { Modes } from "./modes.ts";
import { configureHttpDispatcher, pi } from "./sdk.ts";
import { redactKeys } from "./secrets.ts";
import { shortcutsOf } from "./shortcuts.ts";
import { storedTrust } from "./trust.ts";

/** Only a kit can give a model its `releasedAt`. */
export type PiModel = ReturnType<ModelRuntime["getModels"]>[number] & { readonly releasedAt?: number };

/** Room for tens of thousands of models. */
const MAX_MODELS_MB = 16;

/** Pi would read it whole, and wait for ever on a pipe. */
function checkModelsFile(path: string): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats && (!stats.isFile() || stats.size > MAX_MODELS_MB * 1024 ** 2))
    throw new Refusal("invalid", `${path} must be a file of at most ${MAX_MODELS_MB} MB.`);
}

/** Pi's settings, models and resources for a project, put together as the `pi` CLI does. */
export async function createServices(
  cwd: string,
  projectTrusted: boolean,
  modes: Modes,
  fromKits: readonly InlineExtension[] = [],
  addedFolders: readonly string[] = [],
): Promise<AgentSessionServices> {
  const agentDir = pi.getAgentDir();
  checkModelsFile(join(agentDir, "models.json"));
  const settingsManager = pi.SettingsManager.create(cwd, agentDir, { projectTrusted });
  const proxy = settingsManager.getGlobalSettings().httpProxy?.trim();
  if (proxy) for (const name of ["HTTP_PROXY", "HTTPS_PROXY"]) process.env[name] ??= proxy;
  configureHttpDispatcher(settingsManager.getHttpIdleTimeoutMs());

  const builtin = { builtin: true, replaceable: true };
  const services = await pi.createAgentSessionServices({
    cwd,
    agentDir,
    settingsManager,
    modelRuntimeSignal: AbortSignal.timeout(15_000),
    resourceLoaderOptions: {
      eventBus: modes.bus,
      appendSystemPromptOverride: (own) =>
        addedFolders.length > 0 ? [...own, describeAddedFolders(addedFolders)] : own,
      noExtensions: process.argv.includes("--safe"),
      extensionFactories: [
        { name: "codemode", factory: pi.createCodemodeExtension(), ...builtin },
        { name: "tool-search", factory: pi.createToolSearchExtension(), ...builtin },
        { name: "mcp", factory: pi.createMcpExtension(), ...builtin },
        redactKeys,
        ...fromKits,
      ],
    },
  });
  await applyModelChanges(modes.bus, services);
  return services;
}

/** What went wrong while loading, in words for the user. */
export function problemsOf({
  diagnostics,
  settingsManager,
  resourceLoader,
  modelRuntime,
}: AgentSessionServices): string[] {
  return [
    ...diagnostics.filter(({ type }) => type !== "info").map(({ message }) => message),
    ...settingsManager
      .drainErrors()
      .map(({ scope, error }) => `Pi's ${scope} settings.json could not be read: ${error.message}`),
    ...resourceLoader.getExtensions().errors.map(({ path, error }) => `The extension ${path} did not load: ${error}`),
    ...[modelRuntime.getError() ?? []].flat(),
  ];
}

const THINKING_LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"] as const;

/** A session that is never stored or prompted. Pi's rules for the starting model and for commands are not exported. */
async function trialSession(
  cwd: string | undefined,
  fromKits: readonly InlineExtension[],
  modes = new Modes(),
): Promise<{ services: AgentSessionServices; session: AgentSession } & Disposable> {
  const services = await createServices(
    cwd ?? pi.getAgentDir(),
    cwd !== undefined && storedTrust(cwd) === true,
    modes,
    fromKits,
  );
  const { session } = await pi.createAgentSessionFromServices({
    services,
    sessionManager: pi.SessionManager.inMemory(services.cwd),
  });
  return { services, session, [Symbol.dispose]: () => session.dispose() };
}

export async function listCommands(cwd: string, fromKits: readonly InlineExtension[]): Promise<SlashCommand[]> {
  using trial = await trialSession(cwd, fromKits);
  const { session } = trial;
  const from = (
    source: SlashCommand["source"],
    all: readonly { name: string; description?: string }[],
  ): SlashCommand[] => all.map(({ name, description = "" }) => ({ name, description, source }));
  return [
    ...from("runtime", [{ name: "compact", description: "Summarise the conversation to free up context" }]),
    ...from(
      "extension",
      session.extensionRunner.getRegisteredCommands().map((command) => ({ ...command, name: command.invocationName })),
    ),
    ...from("template", session.promptTemplates),
    ...from(
      "skill",
      session.resourceLoader.getSkills().skills.map((skill) => ({ ...skill, name: `skill:${skill.name}` })),
    ),
  ];
}

function providersOf({ modelRuntime }: AgentSessionServices): Provider[] {
  return modelRuntime.getProviders().map(({ id, name, auth: { apiKey, oauth } }) => {
    const { configured, source, label } = modelRuntime.getProviderAuthStatus(id);
    const stored = source === "stored";
    const kept = !configured
      ? "Its saved API key could not be read"
      : modelRuntime.isUsingOAuth(id)
        ? "Signed in"
        : "API key";
    const ambient = source === "environment" ? `From ${label ?? "the environment"}` : "From Pi's configuration";
    const methods = [
      oauth && { method: "oauth" as const, label: oauth.loginLabel ?? `Sign in to ${oauth.name}` },
      apiKey?.login && { method: "api_key" as const, label: "Use an API key" },
    ].filter((method) => method !== undefined);
    return { id, name, methods, stored, access: stored ? kept : configured ? ambient : undefined };
  });
}

export async function listModels(cwd: string | undefined, fromKits: readonly InlineExtension[]): Promise<Catalog> {
  const modes = new Modes();
  using trial = await trialSession(cwd, fromKits, modes);
  const { services, session } = trial;
  const models = (await services.modelRuntime.getAvailable()).map(
    ({ provider, id, name, contextWindow, reasoning, thinkingLevelMap, input, cost, releasedAt }: PiModel) => ({
      key: `${provider}/${id}`,
      name,
      provider,
      contextWindow,
      releasedAt,
      price: { input: cost.input, output: cost.output },
      images: input.includes("image"),
      subscription: services.modelRuntime.isUsingSubscription(provider),
      // A level is there unless the model maps it to null; the two highest must be mapped to count.
      thinkingLevels: THINKING_LEVELS.filter((level) => {
        const mapped = thinkingLevelMap?.[level];
        return reasoning && mapped !== null && (mapped !== undefined || (level !== "xhigh" && level !== "max"));
      }),
    }),
  );
  return {
    models,
    providers: providersOf(services),
    extensions: services.resourceLoader
      .getExtensions()
      .extensions.map(({ path }) => path)
      .filter((path) => isAbsolute(path)),
    shortcuts: shortcutsOf(session),
    modes: modes.offered,
    defaultModel: modelOf(session),
    defaultThinking: session.thinkingLevel,
    problem: problemsOf(services).join("\n") || undefined,
  };
}

export async function complete(
  { model: key, system, prompt, maxTokens }: Completion,
  fromKits: readonly InlineExtension[],
): Promise<string> {
  const { modelRuntime } = await createServices(pi.getAgentDir(), false, new Modes(), fromKits);
  const model = modelRuntime.getModel(key.slice(0, key.indexOf("/")), key.slice(key.indexOf("/") + 1));
  if (!model) throw new Refusal("not-found", `Pi has no model ${key}.`);
  const messages = [{ role: "user" as const, content: prompt, timestamp: Date.now() }];
  const { content, errorMessage } = await modelRuntime.completeSimple(
    model,
    { systemPrompt: system, messages },
    { maxTokens },
  );
  // This process may be killed next, and a refreshed sign-in must not go with it.
  await modelRuntime.settleCredentialWrites();
  if (errorMessage)
    throw new Refusal("failed", withoutSecrets(errorMessage, [(await modelRuntime.getAuth(model))?.auth.apiKey]));
  return content.map((block) => (block.type === "text" ? block.text : "")).join("");
}
