// `tau/kit/agent`: what a worker part needs to drive an agent's program.
export { outcomeOfError } from "../../machines/host/provider-limit.ts";
export type { AgentEvent, AgentPrompt, Launch, PastEvent } from "../../machines/protocol/agent.ts";
export type { NewQuestion } from "../../machines/protocol/kit-part.ts";
export type { SlashCommand } from "../../machines/protocol/models.ts";
export type { Outcome } from "../../machines/protocol/prompt.ts";
export type { ToolAction } from "../../machines/protocol/transcript.ts";
export { changeBetween, changeFromPatch, type FileChange } from "./agent/diffs.ts";
export { type AgentHost, conversationLost, type Driver, isCommand, signedOut, tooOld } from "./agent/driver.ts";
export { objectLines } from "./agent/lines.ts";
export { defineAgent } from "./agent/serve.ts";
