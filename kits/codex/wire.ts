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
  | { type: "collabAgentToolCall"; tool: string; prompt: string | null; status: Status }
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

export interface Account {
  account: { type: string; email?: string | null; planType?: string } | null;
  requiresOpenaiAuth: boolean;
}

export interface Tokens {
  totalTokens: number;
  inputTokens: number;
  cachedInputTokens: number;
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

export type Notification = { params: { threadId?: string } } & (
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
  | { method: "warning"; params: { message: string } }
);

export interface UserQuestion {
  id: string;
  question: string;
  isSecret: boolean;
  options: { label: string; description: string }[] | null;
}

export type Request =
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
        message: string;
        requestedSchema?: { properties?: object };
        _meta: { tool_params?: unknown } | null;
      };
    };
