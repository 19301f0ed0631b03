// What the drivers of other agents share with this one.
import type { AgentHost, Driver } from "tau/kit/agent";

export { describeChange } from "./diffs.ts";

export type AgentEvent = Parameters<AgentHost["report"]>[0];
export type AgentPrompt = Parameters<Driver["run"]>[0];
export type PastEvent = Awaited<ReturnType<NonNullable<Driver["recall"]>>>[number];
