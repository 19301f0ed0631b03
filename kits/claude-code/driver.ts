import { readFile } from "node:fs/promises";
import { PassThrough } from "node:stream";
import {
  type EffortLevel,
  forkSession,
  getSessionInfo,
  type Options,
  type PermissionMode,
  type Query,
  query,
  type SDKControlInitializeResponse,
  type SDKUserMessage,
} from "@anthropic-ai/claude-agent-sdk";
import { messageOf, Prompt } from "tau/kit";
import {
  type AgentHost,
  type AgentPrompt,
  conversationLost,
  type Driver,
  objectLines,
  signedOut,
} from "../acp/host-api.ts";
import { printOnce } from "../common/host-api.ts";
import { askToFillIn } from "../questionnaires/api.ts";
import { History } from "./history.ts";
import { askingUser, checkingCalls, refusingWorktree } from "./permissions.ts";
import { sandboxOptions, sandboxVariables } from "./sandbox.ts";
import { askInCopy, askInSession } from "./side-questions.ts";
import { totalsOf } from "./totals.ts";
import { START, TurnReporter, type UndeliveredPrompt } from "./turn.ts";

/** A gate, or a tool of Tau's, may wait for the user. */
const DAY_SECONDS = 86_400;
const MODES = [
  { id: "plan", label: "Plan" },
  { id: "acceptEdits", label: "Accept edits" },
] as const;

/** Claude Code offers its task tools to current models only if it is asked to. The user's own value wins. */
const DEFAULT_VARIABLES = { CLAUDE_CODE_ENABLE_TODO_TOOLS: "1" };

type Started = SDKControlInitializeResponse & { current_permission_mode?: PermissionMode };

/** Copies a conversation up to a point, and gives the copy's id. A copy of nothing is a new conversation. */
async function forkAt({ conversation, point }: { conversation: string; point: string }): Promise<string | undefined> {
  if (point === START) return undefined;
  const { sessionId } = await forkSession(conversation, { upToMessageId: point }).catch((error: unknown) => {
    throw /not found|no messages/i.test(messageOf(error)) ? conversationLost() : error;
  });
  return sessionId;
}

type Content = SDKUserMessage["message"]["content"];

async function contentOf({ text, context, images }: AgentPrompt): Promise<Content> {
  const pictures = images.map(async ({ path, mime }) => ({
    type: "image" as const,
    source: { type: "base64" as const, media_type: mime as "image/png", data: await readFile(path, "base64") },
  }));
  const texts = [context ?? [], text].flat().map((part) => ({ type: "text" as const, text: part }));
  return [...(await Promise.all(pictures)), ...texts];
}

/** Claude Code, through the Agent SDK and the user's own `claude`. */
export class ClaudeCode implements Driver {
  readonly conversations: Driver["conversations"];
  readonly recall: Driver["recall"];
  readonly #host: AgentHost;
  readonly #reporter: TurnReporter;
  readonly #prompts = new PassThrough({ objectMode: true });
  readonly #running = Promise.withResolvers<{ claude: Query; started: Started }>();
  #chosen: Pick<AgentPrompt, "model" | "thinking" | "mode"> = {};

  constructor(host: AgentHost) {
    this.#host = host;
    this.#reporter = new TurnReporter(host);
    const history = new History(host.launch.env);
    this.conversations = async (only) => history.conversations(only);
    this.recall = async (conversation) => history.recall(conversation);
  }

  async greet(): Promise<{ version?: string }> {
    const { launch, spawn } = this.#host;
    if (launch.readsHistory) return {};
    const claude = query({
      prompt: this.#prompts,
      options: {
        cwd: launch.cwd,
        pathToClaudeCodeExecutable: launch.executable,
        spawnClaudeCodeProcess({ args, env }) {
          // The SDK would start a script through `node`, with the script's path first.
          const child = spawn(args[0] === launch.executable ? args.slice(1) : args, {
            ...DEFAULT_VARIABLES,
            ...env,
            ...sandboxVariables(launch),
          });
          // The SDK gives up on a line that is JSON but not an object.
          return Object.assign(child, { stdout: objectLines(child.stdout) });
        },
        systemPrompt: { type: "preset", preset: "claude_code" },
        ...(await this.#threadOptions()),
        ...sandboxOptions(launch),
      },
    });
    void this.#follow(claude);
    const started: Started = await claude.initializationResult();
    // Without its hook, nothing would enforce the thread's access level.
    if (launch.thread && started.hooks_applied === false)
      throw new Error("Claude Code did not accept Tau's permission check.");
    this.#running.resolve({ claude, started });
    return { version: started.claude_code_version };
  }

  async open(): Promise<string> {
    await this.#account();
    return this.#reporter.session;
  }

  async run(prompt: AgentPrompt): Promise<void> {
    const turn = this.#reporter.begin();
    const { claude, started } = await this.#running.promise;
    const { model, thinking, mode } = prompt;
    if (model !== this.#chosen.model) await claude.setModel(model?.replace(/^[^/]*\//, ""));
    if (thinking !== this.#chosen.thinking) await claude.applyFlagSettings({ effortLevel: thinking as EffortLevel });
    // The mode is set each time, since Claude Code also changes it by itself.
    if (mode !== undefined)
      await claude.setPermissionMode(
        MODES.find(({ id }) => id === mode)?.id ?? started.current_permission_mode ?? "default",
      );
    this.#chosen = prompt;
    const totals = prompt.needsTotals && (await totalsOf(claude));
    if (totals) this.#host.report({ type: "earlier-totals", totals });
    const content = await contentOf(Prompt.isCommand(prompt.text) ? { ...prompt, context: undefined } : prompt);
    if (turn.stopping) return this.#reporter.end({ kind: "stopped" });
    this.#write(content, { prompt: prompt.id, steers: false, withoutContext: Prompt.isCommand(prompt.text) });
  }

  async steer(prompt: AgentPrompt): Promise<void> {
    const { turn } = this.#reporter;
    const content = await contentOf(prompt);
    // A prompt that is not written stays in the queue, and gets a turn of its own.
    if (turn && turn === this.#reporter.turn && !turn.stopping && !Prompt.isCommand(prompt.text))
      this.#write(content, { prompt: prompt.id, steers: true });
  }

  async interrupt(): Promise<void> {
    const { turn } = this.#reporter;
    if (!turn) return;
    turn.stopping = true;
    // The SDK takes this option and does not declare it. Without it, a steering prompt would run after the stop.
    const { claude } = (await this.#running.promise) as { claude: { interrupt(options: object): Promise<unknown> } };
    await claude.interrupt({ cancelQueued: true });
    // Between two of its own turns, Claude Code has none to report the end of.
    if (turn === this.#reporter.turn && turn.held) this.#reporter.end({ kind: "stopped" });
  }

  async stopSubAgent(id: string): Promise<void> {
    await (await this.#running.promise).claude.stopTask(id);
  }

  async answerSideQuestion({ text, model }: { text: string; model?: string }): ReturnType<typeof askInCopy> {
    await this.#account();
    const { claude } = await this.#running.promise;
    const { aside, provider } = this.#host.launch;
    if (!aside) return askInSession(claude, provider, text, () => this.#reporter.turn !== undefined);
    if (model) await claude.setModel(model.replace(/^[^/]*\//, ""));
    return askInCopy(claude, provider, text);
  }

  async describe(): ReturnType<Driver["describe"]> {
    const { provider } = this.#host.launch;
    const { email, subscriptionType, apiProvider = "firstParty" } = await this.#account();
    const { models } = (await this.#running.promise).started;
    const nameOf = (resolved?: string): string | undefined =>
      models.find((other) => other.value !== "default" && other.resolvedModel === resolved)?.displayName ?? resolved;
    const account = [email, subscriptionType].filter(Boolean).join(", ");
    return {
      models: models.map(({ value, displayName, resolvedModel, supportedEffortLevels = [] }) => ({
        key: `${provider}/${value}`,
        name: value === "default" ? `${nameOf(resolvedModel) ?? "Its own"} (default)` : displayName,
        provider,
        contextWindow: 0,
        thinkingLevels: supportedEffortLevels,
        images: true,
        subscription: subscriptionType !== undefined,
      })),
      defaultModel: models[0] && `${provider}/${models[0].value}`,
      modes: [...MODES],
      account: account || (apiProvider === "firstParty" ? "key or token" : apiProvider),
    };
  }

  async commands(): ReturnType<Driver["commands"]> {
    const { commands } = (await this.#running.promise).started;
    return commands.map(({ name, description, builtin }) => ({
      name,
      description,
      source: builtin ? "runtime" : "template",
    }));
  }

  #write(content: Content, untaken: UndeliveredPrompt): void {
    const uuid = crypto.randomUUID();
    this.#reporter.untaken.set(uuid, untaken);
    const message = { role: "user", content } as const;
    this.#prompts.write({ type: "user", uuid, parent_tool_use_id: null, message } satisfies SDKUserMessage);
  }

  async #account(): Promise<Started["account"]> {
    const { account } = (await this.#running.promise).started;
    const { email, tokenSource = "none", apiKeySource = "none", apiProvider = "firstParty" } = account;
    if (!email && tokenSource === "none" && apiKeySource === "none" && apiProvider === "firstParty") throw signedOut();
    return account;
  }

  async #threadOptions(): Promise<Options> {
    const { thread, aside } = this.#host.launch;
    if (!thread) {
      const copy = aside?.conversation &&
        aside.point !== START && { resume: aside.conversation, resumeSessionAt: aside.point, forkSession: true };
      return {
        persistSession: false,
        strictMcpConfig: true,
        settings: { disableAllHooks: true },
        // A side question starts in the project, which the user may not trust.
        ...(aside && { settingSources: ["user"], ...copy }),
      };
    }
    const { fork, access, policy, mcp, trusted } = thread;
    if (policy.network !== "any" && access !== "read-only" && access !== "sandbox")
      throw new Error(
        `Only the sandbox can keep Claude Code's commands off the network. Choose the access level Sandbox or Read-only. ${policy.reason ?? ""}`.trim(),
      );
    const conversation = thread.conversation ?? (fork && (await forkAt(fork)));
    if (conversation && !(await getSessionInfo(conversation))) throw conversationLost();
    this.#reporter.session = conversation ?? crypto.randomUUID();
    const headers = { Authorization: `Bearer ${mcp.token}` };
    return {
      ...(conversation ? { resume: conversation } : { sessionId: this.#reporter.session }),
      additionalDirectories: [...thread.addedFolders],
      // Outside a terminal, Claude Code would run a project's hooks without asking.
      settingSources: trusted ? ["user", "project", "local"] : ["user"],
      // In this mode, any call that the user's rules do not decide comes to Tau, which knows the access level.
      permissionMode: access === "default" ? undefined : "default",
      // A skill's own commands pass no hook.
      settings: Prompt.restricts(access) ? { disableSkillShellExecution: true } : undefined,
      canUseTool: askingUser(this.#host),
      hooks: {
        PreToolUse: [{ hooks: [checkingCalls(this.#host)], timeout: DAY_SECONDS, onFailure: "block" }],
        ...(access === "read-only" && { WorktreeCreate: [{ hooks: [refusingWorktree] }] }),
      },
      mcpServers: { tau: { type: "http", url: mcp.url, headers, timeout: DAY_SECONDS * 1000, alwaysLoad: true } },
      onElicitation: (request) => askToFillIn(this.#host.ask, request),
      includePartialMessages: true,
      forwardSubagentText: true,
      // Current models omit their thinking unless a summary is asked for. The option `thinking` would also switch it on.
      extraArgs: { "replay-user-messages": null, "thinking-display": "summarized" },
    };
  }

  async #follow(claude: Query): Promise<void> {
    try {
      for await (const message of claude) {
        try {
          this.#reporter.follow(message);
        } catch (error) {
          // The error for JSON that is cut short would quote the conversation.
          if (!(error instanceof SyntaxError))
            printOnce(`Claude Code's ${message.type} message could not be handled`, error);
        }
      }
    } catch (error) {
      // This is reported after the process's own exit, which gives a better reason.
      setTimeout(() => this.#host.report({ type: "exited", reason: messageOf(error) }), 500);
    }
  }
}
