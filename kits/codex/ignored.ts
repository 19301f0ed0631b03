// What Codex sends and Tau leaves out, each with its reason. Anything else without a mapping becomes a plain row.

const because = (reason: string, ...kinds: string[]): [string, string][] => kinds.map((kind) => [kind, reason]);

export const IGNORED_NOTIFICATIONS: ReadonlyMap<string, string> = new Map([
  ...because(
    "Tau keeps its own list of threads, with their titles, queues and read state.",
    "project/changed",
    "thread/archived",
    "thread/attachment/updated",
    "thread/deleted",
    "thread/name/updated",
    "thread/project/updated",
    "thread/queue/changed",
    "thread/readState/changed",
    "thread/section/changed",
    "thread/unarchived",
  ),
  ...because(
    "It confirms what Tau has asked for or answered.",
    "serverRequest/resolved",
    "thread/environment/connected",
    "thread/settings/updated",
    "thread/started",
  ),
  ...because(
    "The turn's own events and items say the same.",
    "autoApprovalReview/strictReviewRequired",
    "item/commandExecution/terminalInteraction",
    "item/fileChange/outputDelta",
    "item/fileChange/patchUpdated",
    "rawResponse/completed",
    "rawResponseItem/completed",
    "thread/compacted",
    "thread/status/changed",
    "turn/diff/updated",
  ),
  ...because(
    "It is progress, and the outcome is shown.",
    "hook/started",
    "item/autoApprovalReview/started",
    "item/mcpToolCall/progress",
    "model/safetyBuffering/updated",
    "modelProvider/authRecoveryCompleted",
    "modelProvider/authRecoveryStarted",
  ),
  ...because(
    "It is about Codex's set-up, which Tau reads when it needs it.",
    "account/gatewayOAuth/changed",
    "account/updated",
    "app/list/updated",
    "remoteControl/status/changed",
    "skills/changed",
  ),
  ...because("It is metadata for OpenAI's own clients.", "model/verification", "turn/moderationMetadata"),
  ...because(
    "It belongs to a request that a thread in Tau never makes.",
    "account/login/completed",
    "command/exec/outputDelta",
    "externalAgentConfig/import/completed",
    "externalAgentConfig/import/progress",
    "fs/changed",
    "fuzzyFileSearch/sessionCompleted",
    "fuzzyFileSearch/sessionUpdated",
    "mcpServer/event/stream/notification",
    "mcpServer/oauthLogin/completed",
    "process/exited",
    "process/outputDelta",
    "thread/prediction/updated",
    "thread/reverted",
    "thread/sample/textDelta",
    "thread/search/partial",
    "windowsSandbox/setupCompleted",
  ),
  ...because("Codex repeats a goal's state at each resume and turn.", "thread/goal/cleared", "thread/goal/updated"),
  ...because(
    "Tau starts no voice session.",
    "thread/realtime/closed",
    "thread/realtime/error",
    "thread/realtime/item/completed",
    "thread/realtime/item/started",
    "thread/realtime/item/transcript/delta",
    "thread/realtime/itemAdded",
    "thread/realtime/outputAudio/delta",
    "thread/realtime/sdp",
    "thread/realtime/started",
    "thread/realtime/transcript/delta",
    "thread/realtime/transcript/done",
  ),
]);

export const IGNORED_ITEMS: ReadonlyMap<string, string> = new Map([
  ...because("A prompt is recorded as Tau sent it.", "userMessage"),
  ...because("The review's prompt and its reply say the same.", "enteredReviewMode", "exitedReviewMode"),
]);

/** These are answered with an error. */
export const REFUSED_REQUESTS: ReadonlyMap<string, string> = new Map([
  ...because("Only the first version of the protocol sends it.", "applyPatchApproval", "execCommandApproval"),
  ...because("Tau offers its tools through MCP.", "item/tool/call"),
  ...because("Codex manages its own sign-in.", "account/chatgptAuthTokens/refresh", "attestation/generate"),
]);
