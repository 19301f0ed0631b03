// What the drivers of other agents share with this one.
import { Refusal } from "tau/kit";
import type { defineAgent } from "tau/kit/agent";

export { describeChange } from "./diffs.ts";
export { DAMAGED_LINE, objectLines, readJsonLines } from "./json-lines.ts";

export type Driver = ReturnType<Parameters<typeof defineAgent>[0]>;
export type AgentHost = Parameters<Parameters<typeof defineAgent>[0]>[0];
export type AgentEvent = Parameters<AgentHost["report"]>[0];
export type AgentPrompt = Parameters<Driver["run"]>[0];
export type PastEvent = Awaited<ReturnType<NonNullable<Driver["recall"]>>>[number];

export const signedOut = (detail = ""): Error => new Refusal("forbidden", detail);
export const conversationLost = (detail = ""): Error => new Refusal("not-found", detail);
export const tooOld = (message: string): Error => new Refusal("invalid", message);
