// The keys of a definition: Tau's own, and those that Claude Code's agent files have.
import * as z from "zod/mini";
import { AccessLevel } from "../access/protocol.ts";
import { lowerOf } from "./access.ts";
import { priority } from "./protocol.ts";
import type { ToolLimit } from "./tool-limits.ts";

const text = z.optional(z.string("must be text").check(z.trim(), z.minLength(1, "must be text")));
const oneOf = <Value extends string>({ options }: { options: Value[] }) =>
  z.optional(z.enum(options, `must be one of ${options.join(", ")}`));
const toolNames = z.optional(
  z.pipe(
    z.union([z.string(), z.array(z.string())], "must be a list of tools, like Read, Grep"),
    // Commas or spaces separate the names, except inside a pattern's brackets.
    z.transform(
      (given): string[] =>
        [given]
          .flat()
          .join()
          .match(/[^\s,(]+(\s*\([^)]*\)?)?/g) ?? [],
    ),
  ),
);
const ownFields = {
  name: text,
  description: text,
  runtime: text,
  model: text,
  thinking: text,
  access: oneOf(AccessLevel),
  priority: oneOf(priority),
  worktree: z.optional(z.boolean("must be true or false")),
  machine: text,
};
const anything = z.optional(z.unknown());
const fields = {
  ...ownFields,
  tools: toolNames,
  "allowed-tools": toolNames,
  disallowedTools: toolNames,
  permissionMode: text,
  isolation: text,
  hooks: anything,
  color: anything,
};
const schema = z.looseObject(fields, "must be lines like `model: provider/id`");

export const KEYS = Object.keys(fields);
/** If one of these were misspelt and ignored, the agent could do more than its author meant. */
const LIMITING_KEYS = ["access", "tools", "allowed-tools", "disallowedTools", "permissionMode"];

export type FrontMatter = z.infer<z.ZodMiniObject<typeof ownFields>> & { limit?: ToolLimit; ignored?: string[] };

/** Leaves out case, punctuation, doubled letters and a plural's s. */
function outlineOf(key: string): string {
  return key.toLowerCase().replaceAll(/[^a-z]|(.)(?=\1)|s+$/g, "");
}

/** Claude Code writes descriptions with bare colons and examples of several lines, which YAML does not allow. */
function withQuotedDescription(head: string): string {
  const isKey = (line: string): boolean => {
    const key = /^([\w-]+)\s*:/.exec(line)?.[1];
    return key !== undefined && KEYS.some((known) => outlineOf(known) === outlineOf(key));
  };
  const lines = head.split("\n");
  const start = lines.findIndex((line) => line.startsWith("description:"));
  if (start < 0) return head;
  const length = lines.slice(start + 1).findIndex(isKey);
  const description = lines.splice(start, length < 0 ? Infinity : length + 1).join("\n");
  return [...lines, `description: ${JSON.stringify(description.slice("description:".length))}`].join("\n");
}

export async function parseFrontMatter(head: string): Promise<FrontMatter> {
  const { parse, parseDocument } = await import("yaml");
  const yaml = parseDocument(head).errors.length > 0 ? withQuotedDescription(head) : head;
  const given: unknown = parse(yaml, (_, value) => value ?? undefined, { logLevel: "error" }) ?? {};
  const { data, error } = schema.safeParse(given);
  const [issue] = error?.issues ?? [];
  if (!data) throw new Error(`${issue?.path[0] ? `"${String(issue.path[0])}"` : "its front matter"} ${issue?.message}`);

  const ignored = Object.keys(data).filter((key) => !KEYS.includes(key));
  for (const key of ignored) {
    const meant = LIMITING_KEYS.find((known) => outlineOf(known) === outlineOf(key));
    if (meant) throw new Error(`"${key}" must be spelt "${meant}"`);
  }
  const { tools: allowed = data["allowed-tools"], disallowedTools: denied = [], permissionMode, hooks } = data;
  const own = z.object(ownFields).parse(data);
  // Tau runs no hooks. One that checks calls is replaced by asking the user.
  const checksCalls = typeof hooks === "object" && hooks !== null && "PreToolUse" in hooks;
  const ceiling = permissionMode === "plan" ? "read-only" : checksCalls ? "ask" : undefined;
  if (hooks !== undefined) ignored.push("hooks");
  const allowsAll = !allowed || allowed.includes("*");
  return {
    ...own,
    model: own.model?.toLowerCase() === "inherit" ? undefined : own.model,
    access: ceiling ? lowerOf(own.access ?? ceiling, ceiling) : own.access,
    worktree: own.worktree ?? (data.isolation === "worktree" || undefined),
    limit: allowsAll && denied.length === 0 ? undefined : { allowed: allowsAll ? undefined : allowed, denied },
    ignored: ignored.length > 0 ? ignored : undefined,
  };
}
