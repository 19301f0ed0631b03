// `tau/kit/agent`: what a worker part needs to drive an agent's program.
export { describeAddedFolders } from "../../machines/host/added-folders.ts";
export { unknownEvent } from "../../machines/host/unknown-events.ts";
export type { AgentHost, Driver } from "./agent/driver.ts";
export { defineAgent } from "./agent/serve.ts";

/** The failures of an agent's program that Tau has a remedy for. */
export * as AgentError from "./api/agent-error.ts";
/** Reading one JSON object a line, from a program's output or its history files. */
export * as JsonLines from "./api/json-lines.ts";
