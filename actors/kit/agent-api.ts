// `tau/kit/agent`: what a worker part needs to drive an agent's program.
export { outcomeOfError } from "../../machines/host/provider-limit.ts";
export { unknownEvent } from "../../machines/host/unknown-events.ts";
export type { AgentEvent, AgentPrompt, PastEvent } from "../../machines/protocol/agent.ts";
export { describeChange } from "./agent/diffs.ts";
export { type AgentHost, conversationLost, type Driver, isCommand, signedOut, tooOld } from "./agent/driver.ts";
export { DAMAGED_LINE, readJsonLines } from "./agent/history-files.ts";
export { objectLines } from "./agent/lines.ts";
export { defineAgent } from "./agent/serve.ts";
