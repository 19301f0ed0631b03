// What kits and runtimes say to each other about tool calls.
import * as z from "zod/mini";
import { AccessLevel } from "./prompt.ts";
import { toolAction } from "./transcript.ts";

/** A kit's tool, as a runtime offers it to its model. */
export const toolOffer = z.object({
  name: z.string().check(z.regex(/^[a-z][\w-]{0,47}$/i, "a tool's name has at most 48 letters, digits, _ and -")),
  description: z.string(),
  /** A JSON Schema, as text. */
  parameters: z.string(),
  readOnly: z.boolean(),
  runsCommand: z.optional(z.boolean()),
  /** The turn releases its run slot while this tool runs. */
  waits: z.optional(z.boolean()),
  /** It is offered in this mode alone. */
  mode: z.optional(z.string()),
  /** It is offered at this access level alone. */
  access: z.optional(AccessLevel),
});
export type ToolOffer = z.infer<typeof toolOffer>;

/** A call as its runtime reports it. `input` is JSON text. */
export const toolRequest = z.object({
  name: z.string(),
  action: toolAction,
  input: z.string(),
  mode: z.optional(z.string()),
});
export type ToolRequest = z.infer<typeof toolRequest>;

/** A Pi that an extension has started posts each call to its thread's MCP address with this suffix. */
export const GATE_SUFFIX = "/gate";

/** The answer to such a call. */
export interface ChildVerdict {
  readonly refusal?: string;
  readonly isRestricted?: boolean;
}

/** The same call, with what the host knows about its thread. */
export const threadCall = z.extend(toolRequest, {
  id: z.string(),
  thread: z.string(),
  cwd: z.string(),
  /** The real paths of the folders that the thread works in besides `cwd`. */
  addedFolders: z.readonly(z.array(z.string())),
  access: AccessLevel,
  /** For a gate, the id of the kit that provides the tool, if one does. */
  kit: z.optional(z.string()),
});
export type ThreadCall = z.infer<typeof threadCall>;

/** `data` is base64, as models and MCP take it. */
const toolImage = z.object({ mime: z.enum(["image/png", "image/jpeg", "image/webp", "image/gif"]), data: z.string() });

export const toolResult = z.object({
  text: z.string(),
  images: z.optional(z.array(toolImage)),
  isError: z.optional(z.boolean()),
});
export type ToolResult = z.infer<typeof toolResult>;

/** What a project's commands may reach. Under `loopback`, also `hosts`. */
export const executionPolicy = z.object({
  network: z.enum(["any", "loopback"]),
  hosts: z.optional(z.array(z.string())),
  reason: z.optional(z.string()),
});
/** What the commands in a folder may reach on the network. */
export type ExecutionPolicy = z.infer<typeof executionPolicy>;

/** Every policy applies, so a host stays reachable only if each of them allows it. */
export function strictestOf(policies: readonly ExecutionPolicy[]): ExecutionPolicy {
  const limits = policies.filter(({ network }) => network === "loopback");
  if (limits.length === 0) return { network: "any" };
  const hosts = limits.map((limit) => new Set(limit.hosts)).reduce((both, next) => both.intersection(next));
  return { network: "loopback", hosts: [...hosts], reason: limits.flatMap(({ reason }) => reason ?? []).join(" ") };
}

export const folderVariables = z.record(z.string(), z.nullable(z.string()));
/** Changes to the environment of what runs in a folder. `null` removes a variable. */
export type FolderVariables = z.infer<typeof folderVariables>;

export function withVariables(
  env: Readonly<Record<string, string | undefined>>,
  variables: FolderVariables = {},
): Record<string, string | undefined> {
  const merged = Object.entries({ ...env, ...variables });
  return Object.fromEntries(merged.flatMap(([name, value]) => (value === null ? [] : [[name, value]])));
}

/** What the kits add to one thread's runtime. */
export const kitAdditions = z.object({
  tools: z.array(toolOffer),
  /** A part without `script` is a bundled kit's. `stamp` changes whenever the part would add something else. */
  piParts: z.array(z.object({ id: z.string(), script: z.optional(z.string()), stamp: z.optional(z.string()) })),
  policy: executionPolicy,
  variables: z.optional(folderVariables),
});
export type KitAdditions = z.infer<typeof kitAdditions>;

export const brokenPart = z.extend(kitAdditions.shape.piParts.def.element, { reason: z.string() });
export type BrokenPart = z.infer<typeof brokenPart>;

/** Tau's tools for a runtime that speaks MCP. The credential names one thread, for as long as its runtime lives. */
export const mcpEntry = z.object({ url: z.string(), token: z.string() });
export type McpEntry = z.infer<typeof mcpEntry>;
