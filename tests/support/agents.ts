// The real agents, as the project installs them, each set up in a sandbox to talk to its scripted model alone.
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { inRoot } from "../../.config/paths.ts";
import type { Reply } from "./dialects/reply.ts";
import { installInto } from "./install.ts";
import type { Sandbox } from "./sandbox.ts";

const FOLDER = inRoot(".cache/agents");
const PLATFORM = `${process.platform}-${process.arch}`;
const installed = (path: string): string => join(FOLDER, "node_modules", path);

export function installAgents(): void {
  installInto(FOLDER, inRoot("tests/system/agents/package.json"));
}

const use = (tool: string, input: object): string => `use ${tool} ${JSON.stringify(input)}`;

export interface Agent {
  readonly id: string;
  readonly label: string;
  /** In the command line of its process. */
  readonly process: string;
  /** In the key of a model that is not its default. */
  readonly otherModel: string;
  /** Its settings file, from the home folder. */
  readonly settings?: string;
  setUp(box: Sandbox): void;
  /** Deletes what it keeps of its conversations. */
  forget(box: Sandbox): void;
  /** The prompts that make the scripted model call its tools. */
  run(command: string): string;
  read(path: string): string;
  write(path: string, text: string): string;
  tauTool(name: string, input: object): string;
  /** Starts one of the program's own sub-agents, which works in the background. */
  subAgent?(task: string): string;
  /** Puts a pending entry on its to-do list. */
  todo(text: string): string;
  /** Answers as its provider does at a usage limit that lifts at `resetsAt`, in seconds. */
  readonly limit: (reply: Reply, resetsAt: number) => void;
}

const remove = (box: Sandbox, path: string): void => rmSync(join(box.home, path), { recursive: true, force: true });

export const pi: Agent = {
  id: "pi",
  label: "Pi",
  otherModel: "second",
  process: "pi-worker",
  setUp: () => {},
  forget: () => {},
  run: (command) => use("bash", { command }),
  read: (path) => use("read", { path }),
  write: (path, content) => use("write", { path, content }),
  tauTool: use,
  todo: (text) => use("todo", { action: "add", text }),
  limit: (reply, resetsAt) => reply.fail(429, `Usage limit reached. resets_at: ${resetsAt}`),
};

export function codexConfig(box: Sandbox, more = ""): string {
  return `${more}
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, remote_plugin = false, apps = false, daemon_auto_start = false, daemon_updates = false }

[model_providers.scripted]
name = "Scripted"
base_url = "${box.model.url}"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`;
}

export const codex: Agent = {
  id: "codex",
  label: "Codex",
  otherModel: "gpt",
  process: "codex app-server",
  settings: ".codex/config.toml",
  setUp(box) {
    box.env.TAU_CODEX_COMMAND = installed("@openai/codex/bin/codex.js");
    // Codex does not set its sandbox up from a home inside the temporary folder.
    mkdirSync((box.env.TMPDIR = join(box.root, "tmp")), { recursive: true });
    box.write(join(box.home, ".codex/config.toml"), codexConfig(box, 'model = "gpt-5.5"'));
  },
  forget: (box) => remove(box, ".codex/sessions"),
  run: (cmd) => use("exec_command", { cmd, login: false }),
  read: (path) => use("exec_command", { cmd: `cat ${path}`, login: false }),
  write: (path, text) =>
    use("exec_command", {
      cmd: `apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${path}\n+${text.trimEnd()}\n*** End Patch\nEND`,
    }),
  tauTool: (name, input) => use(`mcp__tau.${name}`, input),
  subAgent: (message) => use("multi_agent_v1.spawn_agent", { message }),
  todo: (step) => use("update_plan", { plan: [{ step, status: "pending" }] }),
  limit: (reply, resetsAt) =>
    reply.fail(
      429,
      "The usage limit has been reached",
      { type: "usage_limit_reached", resets_at: resetsAt },
      {
        "x-codex-primary-used-percent": "100",
        "x-codex-primary-window-minutes": "300",
        "x-codex-primary-reset-at": resetsAt,
      },
    ),
};

export const claudeCode: Agent = {
  id: "claude-code",
  label: "Claude Code",
  otherModel: "opus",
  process: `claude-code-${PLATFORM}/claude`,
  setUp: (box) =>
    Object.assign(box.env, {
      TAU_CLAUDE_CODE_COMMAND: installed(`@anthropic-ai/claude-code-${PLATFORM}/claude`),
      ANTHROPIC_BASE_URL: box.model.url,
      // As with a subscription, for which alone it reads a limit's reset time.
      CLAUDE_CODE_OAUTH_TOKEN: "scripted",
      CLAUDE_CODE_MAX_RETRIES: "0",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
      DISABLE_ERROR_REPORTING: "1",
    }),
  forget: (box) => remove(box, ".claude/projects"),
  run: (command) => use("Bash", { command }),
  read: (file_path) => use("Read", { file_path }),
  write: (file_path, content) => use("Write", { file_path, content }),
  tauTool: (name, input) => use(`mcp__tau__${name}`, input),
  subAgent: (prompt) =>
    use("Agent", { description: "Helper", prompt, subagent_type: "general-purpose", run_in_background: true }),
  todo: (subject) => use("TaskCreate", { subject, description: subject }),
  limit: (reply, resetsAt) =>
    reply.fail(
      429,
      "This request would exceed your rate limit.",
      { type: "rate_limit_error" },
      {
        "anthropic-ratelimit-unified-status": "rejected",
        "anthropic-ratelimit-unified-reset": resetsAt,
        "anthropic-ratelimit-unified-representative-claim": "five_hour",
      },
    ),
};

export const GEMINI_SETTINGS = {
  model: { name: "gemini-2.5-pro" },
  general: { enableAutoUpdate: false, maxAttempts: 1 },
  privacy: { usageStatisticsEnabled: false },
  security: { auth: { selectedType: "gemini-api-key" } },
};

export const gemini: Agent = {
  id: "gemini",
  label: "Gemini CLI",
  otherModel: "flash",
  process: "gemini.js",
  settings: ".gemini/settings.json",
  setUp(box) {
    Object.assign(box.env, {
      TAU_GEMINI_COMMAND: installed("@google/gemini-cli/bundle/gemini.js"),
      GOOGLE_GEMINI_BASE_URL: box.model.url,
      GEMINI_API_KEY: "scripted",
      GEMINI_CLI_TRUST_WORKSPACE: "true",
    });
    box.write(join(box.home, ".gemini/settings.json"), GEMINI_SETTINGS);
  },
  forget: (box) => remove(box, ".gemini/tmp"),
  run: (command) => use("run_shell_command", { command }),
  read: (file_path) => use("read_file", { file_path }),
  write: (file_path, content) => use("write_file", { file_path, content }),
  tauTool: (name, input) => use(`mcp_tau_${name}`, input),
  todo: (description) => use("write_todos", { todos: [{ description, status: "pending" }] }),
  limit: (reply) =>
    reply.fail(429, "You have exhausted your daily quota on this model.", { code: 429, status: "RESOURCE_EXHAUSTED" }),
};

export const openCode: Agent = {
  id: "opencode",
  label: "OpenCode",
  otherModel: "second",
  process: "opencode acp",
  setUp(box) {
    const models = {
      first: {
        name: "First",
        modalities: { input: ["text", "image"], output: ["text"] },
        cost: { input: 10, output: 50 },
        limit: { context: 100_000, output: 8000 },
      },
      second: { name: "Second" },
    };
    const scripted = { npm: "@ai-sdk/openai-compatible", options: { baseURL: box.model.url, apiKey: "none" }, models };
    const config = {
      model: "scripted/first",
      enabled_providers: ["scripted"],
      provider: { scripted },
      permission: { edit: "ask" },
    };
    Object.assign(box.env, {
      TAU_OPENCODE_COMMAND: installed(`opencode-${PLATFORM}/bin/opencode`),
      OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
      // A program that runs for seconds starts a third faster without the optimizing compiler.
      BUN_JSC_useDFGJIT: "0",
      // It would fetch its plugin package.
      npm_config_offline: "true",
      ...Object.fromEntries(
        ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"].map((name) => [
          `OPENCODE_DISABLE_${name}`,
          "1",
        ]),
      ),
    });
  },
  forget: (box) => remove(box, ".local/share/opencode"),
  run: (command) => use("bash", { command, description: "A command" }),
  read: (filePath) => use("read", { filePath }),
  write: (filePath, content) => use("write", { filePath, content }),
  tauTool: (name, input) => use(`tau_${name}`, input),
  todo: (content) => use("todowrite", { todos: [{ content, status: "pending", priority: "high" }] }),
  limit: (reply) => reply.fail(429, "Usage limit reached.", {}, { "retry-after-ms": "1" }),
};
