// The part of the app server's protocol that Tau uses. `codex app-server generate-ts --experimental` prints all of it.

export type Input =
  | { type: "text"; text: string; text_elements?: [] }
  | { type: "localImage"; path: string }
  | { type: "skill"; name: string; path: string };

export interface Change {
  path: string;
  kind: { type: "add" | "delete" | "update"; move_path?: string | null };
  diff: string;
}

type Status = "inProgress" | "completed" | "failed" | "declined";

export type Item = { id: string } & (
  | { type: "userMessage"; clientId: string | null; content: Input[] }
  | { type: "agentMessage" | "plan"; text: string }
  | { type: "reasoning"; summary: string[]; content: string[] }
  | {
      type: "commandExecution";
      command: string;
      commandActions: { command: string }[];
      status: Status;
      aggregatedOutput: string | null;
    }
  | { type: "fileChange"; changes: Change[]; status: Status }
  | {
      type: "mcpToolCall";
      server: string;
      tool: string;
      arguments: unknown;
      status: Status;
      result: { content: { type: string; text?: string; data?: string; mimeType?: string }[] } | null;
      error: { message: string } | null;
    }
  | {
      type: "collabAgentToolCall";
      tool: string;
      prompt: string | null;
      model: string | null;
      status: Status | "interrupted";
      receiverThreadIds: string[];
      agentsStates?: Record<string, { status: string; message: string | null }>;
    }
  | {
      type: "subAgentActivity";
      kind: "started" | "interacted" | "interrupted" | "completed";
      agentThreadId: string;
      agentPath: string;
      model?: string | null;
    }
  | {
      type: "dynamicToolCall";
      tool: string;
      arguments: unknown;
      status: Status;
      contentItems: { text?: string }[] | null;
    }
  | { type: "functionCallOutput"; name: string; output: string | { text?: string }[] }
  | { type: "hookPrompt"; fragments: { text: string }[] }
  | { type: "sleep"; durationMs: number }
  | {
      type: "imageGeneration";
      status: string;
      revisedPrompt: string | null;
      failure?: { type: string } | null;
      savedPath?: string;
      /** A PNG in base 64. */
      result?: string;
    }
  | { type: "webSearch"; query: string }
  | { type: "imageView"; path: string }
  | { type: "contextCompaction" }
);

export interface TurnError {
  message: string;
  codexErrorInfo: unknown;
}

export interface Turn {
  id: string;
  rootTurnId?: string | null;
  items: Item[];
  status: "completed" | "interrupted" | "failed" | "inProgress";
  error: TurnError | null;
  startedAt: number | null;
}

export interface Thread {
  id: string;
  name: string | null;
  preview: string;
  /** Its rollout file. */
  path: string | null;
  cwd: string;
  updatedAt: number;
}

export type Sandbox = { type: "dangerFullAccess" | "readOnly" | "workspaceWrite" | "externalSandbox" } & Record<
  string,
  unknown
>;

export interface Opened {
  thread: Thread;
  modelProvider: string;
  model: string;
  reasoningEffort: string | null;
  approvalPolicy: unknown;
  approvalsReviewer: string;
  sandbox: Sandbox;
  /** Older versions have none. */
  runtimeWorkspaceRoots?: string[];
  activePermissionProfile: { id: string } | null;
}

export interface Model {
  model: string;
  displayName: string;
  isDefault: boolean;
  inputModalities: string[];
  defaultReasoningEffort: string;
  supportedReasoningEfforts: { reasoningEffort: string }[];
}

export interface UserConfig {
  config: { model_reasoning_summary?: string | null; mcp_servers?: Record<string, unknown> };
  /** Has the dotted path of each setting that one of the user's files sets. */
  origins: Record<string, unknown>;
}

export interface Account {
  account: { type: string; email?: string | null; planType?: string } | null;
  requiresOpenaiAuth: boolean;
}

export interface Tokens {
  totalTokens: number;
  inputTokens: number;
  cachedInputTokens: number;
  cacheWriteInputTokens?: number;
  outputTokens: number;
}

export interface LimitWindow {
  usedPercent: number;
  resetsAt: number | null;
}

export interface Page<Entry> {
  data: Entry[];
  nextCursor: string | null;
}

type Delta = { itemId: string; delta: string };

export type Notification = { params: { threadId?: string | null } } & (
  | { method: "turn/started" | "turn/completed"; params: { turn: Turn } }
  | { method: "item/started" | "item/completed"; params: { item: Item } }
  | { method: "item/agentMessage/delta" | "item/plan/delta" | "item/commandExecution/outputDelta"; params: Delta }
  | { method: "item/reasoning/summaryTextDelta" | "item/reasoning/textDelta"; params: Delta }
  | { method: "item/reasoning/summaryPartAdded"; params: { itemId: string; summaryIndex: number } }
  | { method: "turn/plan/updated"; params: { plan: { step: string; status: string }[] } }
  | {
      method: "thread/tokenUsage/updated";
      params: { tokenUsage: { total: Tokens; last: Tokens; modelContextWindow: number | null } };
    }
  | {
      method: "account/rateLimits/updated";
      params: { rateLimits: { primary: LimitWindow | null; secondary: LimitWindow | null } };
    }
  | { method: "error"; params: { error: TurnError; willRetry: boolean } }
  | { method: "warning" | "guardianWarning"; params: { message: string } }
  | { method: "configWarning" | "deprecationNotice"; params: { summary: string; details: string | null } }
  | { method: "windows/worldWritableWarning"; params: { samplePaths: string[] } }
  | { method: "thread/environment/disconnected" | "thread/closed"; params: object }
  | { method: "model/rerouted"; params: { fromModel: string; toModel: string; reason: string } }
  | { method: "mcpServer/startupStatus/updated"; params: { name: string; status: string; error: string | null } }
  | { method: "hook/completed"; params: { run: { eventName: string; status: string; entries: { text: string }[] } } }
  | { method: "item/autoApprovalReview/completed"; params: { review: { status: string; rationale: string | null } } }
);

export interface UserQuestion {
  id: string;
  question: string;
  isSecret: boolean;
  options: { label: string; description: string }[] | null;
}

export type Request = { params: { threadId?: string; turnId?: string | null } } & (
  | {
      method: "item/commandExecution/requestApproval";
      params: {
        itemId: string;
        command?: string | null;
        cwd?: string | null;
        reason?: string | null;
        networkApprovalContext?: { host: string } | null;
        additionalPermissions?: unknown;
      };
    }
  | {
      method: "item/fileChange/requestApproval";
      params: { itemId: string; reason?: string | null; grantRoot?: string | null };
    }
  | { method: "item/permissions/requestApproval"; params: { reason: string | null; permissions: object } }
  | { method: "item/tool/requestUserInput"; params: { questions: UserQuestion[] } }
  | {
      method: "mcpServer/elicitation/request";
      params: {
        serverName: string;
        message?: string;
        url?: string;
        requestedSchema?: { properties?: object };
        _meta: { tool_params?: unknown } | null;
      };
    }
);
