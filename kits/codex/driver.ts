import { messageOf } from "tau/kit";
import {
  type AgentHost,
  type AgentPrompt,
  conversationLost,
  type Driver,
  type PastEvent,
  signedOut,
} from "../acp/host-api.ts";
import { printOnce } from "../common/host-api.ts";
import { withAddedFolders } from "./added-folders.ts";
import { relayToExecServer } from "./exec-server.ts";
import { History } from "./history.ts";
import { answer } from "./requests.ts";
import { Rpc } from "./rpc.ts";
import { limitsFor, profileFor } from "./sandbox.ts";
import { SideQuestions } from "./side-questions.ts";
import { interruptTurn, SubAgents } from "./sub-agents.ts";
import { TurnReporter } from "./turn.ts";
import type { Account, Input, Model, Opened, Page, Thread, UserConfig } from "./wire.ts";

/** A tool of Tau's may wait for the user. */
const TOOL_TIMEOUT_SECONDS = 86_400;
const OWN_COMMANDS: Awaited<ReturnType<Driver["commands"]>> = [
  { name: "compact", description: "Summarise the conversation to free up context", source: "runtime" },
  { name: "review", description: "Review uncommitted changes, or whatever you describe", source: "runtime" },
];

const COMMAND = /^\/(compact|review)(?:\s+(.+))?\s*$/s;

/** Tau calls no thinking "off". */
const levelOf = (effort: string): string => (effort === "none" ? "off" : effort);
const effortOf = (level: string): string => (level === "off" ? "none" : level);

const modelIn = (key?: string): string | undefined => key?.replace(/^[^/]*\//, "");

/** Codex, through `codex app-server`. */
export class Codex implements Driver {
  readonly #host: AgentHost;
  readonly #reporter: TurnReporter;
  readonly #subAgents: SubAgents;
  readonly #sideQuestions: SideQuestions;
  readonly #request: Rpc["request"] = (method, params) => this.#rpc.request(method, params);
  #rpc!: Rpc;
  readonly #history = new History((method, params) => this.#all(method, params));
  #home: string | undefined;
  #opened: { effort: string | null; limits: object } | undefined;

  constructor(host: AgentHost) {
    this.#host = host;
    this.#subAgents = new SubAgents(host, this.#request, () => this.#reporter.settle());
    this.#sideQuestions = new SideQuestions(this.#request, host.launch);
    this.#reporter = new TurnReporter(host, this.#subAgents);
  }

  async greet(): Promise<{ version?: string }> {
    const [host, sideQuestions, reporter] = [this.#host, this.#sideQuestions, this.#reporter];
    const askCodex = this.#request;
    const sandbox = host.launch.thread?.sandbox;
    const env = sandbox && (await relayToExecServer(host.launch, sandbox.shell));
    this.#rpc = new Rpc(host.spawn(["app-server"], env), {
      notified(notification) {
        const listener = sideQuestions.listenerOf(notification.params.threadId);
        return listener ? listener(notification) : reporter.follow(notification);
      },
      async requested(request) {
        const { threadId = reporter.thread } = request.params;
        if (sideQuestions.listenerOf(threadId)) return undefined;
        const tell = (text: string): Promise<unknown> =>
          askCodex("turn/steer", {
            threadId,
            expectedTurnId: request.params.turnId,
            input: [{ type: "text", text, text_elements: [] }],
          }).catch((error: unknown) => printOnce("Codex did not take the reason for a denial", error));
        return answer(threadId === reporter.thread ? host : host.subAgent(threadId), reporter.items, request, tell);
      },
    });
    const { userAgent, codexHome } = await this.#rpc.request<{ userAgent: string; codexHome?: string }>("initialize", {
      clientInfo: { name: "tau", title: "Tau", version: this.#host.launch.tauVersion },
      capabilities: { experimentalApi: true },
    });
    this.#home = codexHome;
    this.#rpc.notify("initialized");
    return { version: /\/(\d+\.\d+\.\d+)/.exec(userAgent)?.[1] };
  }

  async open(): Promise<string> {
    const { thread: setup, cwd } = this.#host.launch;
    if (!setup) throw new Error("There is no thread to open.");
    await this.#account();
    const tau = {
      url: setup.mcp.url,
      http_headers: { Authorization: `Bearer ${setup.mcp.token}` },
      tool_timeout_sec: TOOL_TIMEOUT_SECONDS,
      // Tau's own gates see these calls.
      default_tools_approval_mode: "approve",
    };
    // A login shell, or a snapshot of one, would bring the user's secret variables into the sandbox.
    const confined = setup.sandbox && { allow_login_shell: false, "features.shell_snapshot": false };
    const config = {
      "mcp_servers.tau": tau,
      ...confined,
      ...(await this.#defaults()),
      ...(await profileFor(this.#host)),
    };
    // No `cwd` is given, because Codex might then mark the project as trusted in the user's config.
    const start = (params: object): Promise<Opened> => this.#rpc.request("thread/start", params);
    const { fork } = setup;
    const threadId = setup.conversation ?? fork?.conversation;
    const [method, lastTurnId] = setup.conversation ? ["thread/resume"] : ["thread/fork", fork?.point];
    // A resumed thread has its last turn's sandbox, so a throwaway thread is used to learn the user's own setting.
    const own = await start(threadId ? { ephemeral: true } : { config });
    // That last sandbox may be Tau's read-only profile, which is defined only while the thread is read-only.
    const permissions = setup.access === "read-only" ? undefined : (own.activePermissionProfile?.id ?? ":read-only");
    const resume = (modelProvider?: string): Promise<Opened> =>
      this.#rpc.request(method, { threadId, lastTurnId, cwd, config, permissions, modelProvider, excludeTurns: true });
    const opened = threadId
      ? await resume()
          // Codex continues only a conversation that is not in its archive.
          .catch(async (error: unknown) => {
            if (!/is archived/.test(messageOf(error))) throw error;
            await this.#rpc.request("thread/unarchive", { threadId });
            return resume();
          })
          // Older versions of Codex did not note a conversation's provider.
          .catch((error: unknown) =>
            messageOf(error).includes("provider “”") ? resume(own.modelProvider) : Promise.reject(error as Error),
          )
          .catch((error: unknown) => {
            throw /no rollout|not found|is empty|no such file|invalid (thread|session) id/i.test(messageOf(error))
              ? conversationLost()
              : error;
          })
      : own;
    if (threadId)
      this.#rpc
        .request("thread/unsubscribe", { threadId: own.thread.id })
        .catch((error: unknown) => printOnce("Codex did not release an unused thread", error));
    this.#opened = {
      effort: opened.reasoningEffort,
      limits: withAddedFolders(limitsFor(setup, own), own, setup.addedFolders),
    };
    this.#reporter.main.model = opened.model;
    this.#reporter.main.rollout = opened.thread.path;
    return (this.#reporter.thread = opened.thread.id);
  }

  run(prompt: AgentPrompt): Promise<void> {
    return this.#reporter.start(async () => {
      const settings = this.#settingsFor(prompt);
      const [, command, instructions] = COMMAND.exec(prompt.text) ?? [];
      if (!command) return this.#rpc.request("turn/start", { ...settings, ...(await this.#message(prompt)) });
      await this.#rpc.request("thread/settings/update", settings);
      this.#reporter.command = prompt.id;
      const { threadId } = settings;
      if (command === "compact") return this.#rpc.request("thread/compact/start", { threadId });
      const target = instructions ? { type: "custom", instructions } : { type: "uncommittedChanges" };
      return this.#rpc.request("review/start", { threadId, target, delivery: "inline" });
    });
  }

  async steer(prompt: AgentPrompt): Promise<void> {
    if (this.#reporter.awaitsSubAgents) return COMMAND.test(prompt.text) ? undefined : this.run(prompt);
    const { thread: threadId, turn } = this.#reporter;
    const expectedTurnId = await turn;
    // A command waits for a turn of its own.
    if (expectedTurnId && !COMMAND.test(prompt.text))
      await this.#rpc.request("turn/steer", { threadId, expectedTurnId, ...(await this.#message(prompt)) });
  }

  async interrupt(): Promise<void> {
    const { thread, turn } = this.#reporter;
    const subAgents = this.#reporter.stop();
    const turnId = await turn;
    await Promise.all([subAgents, turnId && interruptTurn(this.#request, thread, turnId)]);
  }

  stopSubAgent(id: string): Promise<void> {
    return this.#subAgents.stop(id);
  }

  async answerSideQuestion({ text, model }: { text: string; model?: string }): ReturnType<SideQuestions["inCopy"]> {
    const { thread, lastTurn, main } = this.#reporter;
    const { aside = { conversation: thread } } = this.#host.launch;
    if (lastTurn === undefined) return this.#sideQuestions.inCopy(aside, text, modelIn(model));
    return this.#sideQuestions.sample(thread, lastTurn, main.model, text).catch((error: unknown) => {
      // Older versions of Codex cannot sample, and any version refuses once another turn has started.
      printOnce("Codex did not sample its thread, so a copy answers the side question", error);
      return this.#sideQuestions.inCopy(aside, text, modelIn(model));
    });
  }

  async describe(): ReturnType<Driver["describe"]> {
    const { provider } = this.#host.launch;
    const { account } = await this.#account();
    const listed = await this.#all<Model>("model/list", {});
    const { config } = await this.#rpc.request<{
      config: { model?: string | null; model_reasoning_effort?: string | null };
    }>("config/read", {});
    const usual = listed.find(({ model, isDefault }) => (config.model ? model === config.model : isDefault));
    const own =
      config.model && !usual
        ? [
            {
              model: config.model,
              displayName: config.model,
              inputModalities: ["image"],
              supportedReasoningEfforts: [],
            },
          ]
        : [];
    const effort = config.model_reasoning_effort ?? usual?.defaultReasoningEffort;
    const defaultModel = config.model ?? usual?.model;
    return {
      models: [...own, ...listed].map(({ model, displayName, inputModalities, supportedReasoningEfforts }) => ({
        key: `${provider}/${model}`,
        name: displayName,
        provider,
        contextWindow: 0,
        thinkingLevels: supportedReasoningEfforts.map(({ reasoningEffort }) => levelOf(reasoningEffort)),
        images: inputModalities.includes("image"),
        subscription: account?.type === "chatgpt",
      })),
      defaultModel: defaultModel && `${provider}/${defaultModel}`,
      defaultThinking: effort && levelOf(effort),
      modes: [{ id: "plan", label: "Plan" }],
      account:
        account?.type === "chatgpt"
          ? [account.email, `ChatGPT ${account.planType}`].filter(Boolean).join(", ")
          : account?.type === "apiKey"
            ? "API key"
            : "custom provider",
    };
  }

  async commands(): ReturnType<Driver["commands"]> {
    const skills = (await this.#skills()).map(({ name, description }) => ({
      name: `skill:${name}`,
      description,
      source: "skill" as const,
    }));
    return [...OWN_COMMANDS, ...skills];
  }

  async conversations(only?: string): ReturnType<History["conversations"]> {
    if (only === undefined) return this.#history.conversations(this.#home);
    const { thread } = await this.#rpc.request<{ thread: Thread }>("thread/read", { threadId: only });
    return this.#history.add([thread]);
  }

  recall(threadId: string): Promise<PastEvent[]> {
    return this.#history.recall(threadId);
  }

  #settingsFor({ model: key, thinking, mode }: AgentPrompt): { threadId: string } {
    const model = (this.#reporter.main.model = modelIn(key) ?? this.#reporter.main.model);
    const effort = thinking ? effortOf(thinking) : (this.#opened?.effort ?? null);
    const settings = { model, reasoning_effort: effort, developer_instructions: null };
    const chosen = { model, effort, collaborationMode: { mode: mode === "plan" ? "plan" : "default", settings } };
    return { threadId: this.#reporter.thread, ...this.#opened?.limits, ...chosen };
  }

  /** Codex sends no reasoning summary and keeps no plan unless it is asked to. The user's own settings win. */
  async #defaults(): Promise<object> {
    const { config, origins } = await this.#rpc.request<UserConfig>("config/read", { cwd: this.#host.launch.cwd });
    const choosesPlan = Object.keys(origins).some((path) => path.startsWith("tools.update_plan"));
    return {
      ...(!config.model_reasoning_summary && { model_reasoning_summary: "auto" }),
      ...(!choosesPlan && { "tools.update_plan.enabled": true }),
    };
  }

  async #account(): Promise<Account> {
    const found = await this.#rpc.request<Account>("account/read", {});
    if (!found.account && found.requiresOpenaiAuth) throw signedOut();
    return found;
  }

  async #skills(): Promise<{ name: string; description: string; path: string }[]> {
    type Listed = Page<{ skills: { name: string; description: string; path: string; enabled: boolean }[] }>;
    const { data } = await this.#rpc.request<Listed>("skills/list", { cwds: [this.#host.launch.cwd] });
    return data.flatMap(({ skills }) => skills).filter(({ enabled }) => enabled);
  }

  async #message({
    id,
    text: given,
    context,
    images,
  }: AgentPrompt): Promise<{ clientUserMessageId: string; input: Input[] }> {
    const [, name] = /^\/skill:(\S+)/.exec(given) ?? [];
    const skill = name === undefined ? undefined : (await this.#skills()).find((other) => other.name === name);
    const texts = [context ?? [], skill ? given.replace("/skill:", "$") : given].flat();
    const input: Input[] = [
      ...images.map(({ path }): Input => ({ type: "localImage", path })),
      ...texts.map((text): Input => ({ type: "text", text, text_elements: [] })),
      ...(skill ? [{ type: "skill", name: skill.name, path: skill.path } as const] : []),
    ];
    return { clientUserMessageId: id, input };
  }

  async #all<Entry>(method: string, params: object): Promise<Entry[]> {
    const entries: Entry[] = [];
    for (let cursor: string | null | undefined; cursor !== null;) {
      const page: Page<Entry> = await this.#rpc.request(method, { ...params, cursor });
      entries.push(...page.data);
      cursor = page.nextCursor ?? null;
    }
    return entries;
  }
}
