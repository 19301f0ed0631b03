// Claude's content blocks as Tau's events, the same while they happen and when a conversation is imported.
import type { Transcript } from "tau/kit";
import * as z from "zod/mini";
import { type AgentEvent, describeChange } from "../acp/host-api.ts";
import { isTodoTool, todoSubjectOf } from "./todos.ts";

type ToolAction = Extract<Transcript.Item, { kind: "tool" }>["action"];

export const TAU_TOOLS = "mcp__tau__";

const ACTIONS = new Map<string, ToolAction>(
  Object.entries({
    Read: "read",
    Edit: "edit",
    MultiEdit: "edit",
    NotebookEdit: "edit",
    Write: "write",
    Bash: "run",
    PowerShell: "run",
    Grep: "search",
    Glob: "search",
    ToolSearch: "search",
    WebSearch: "search",
  } as const),
);

export const actionOf = (tool: string): ToolAction => ACTIONS.get(tool) ?? "other";

/** The fields of a content block that Tau reads. */
export interface Block {
  type: string;
  text?: string;
  thinking?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  is_error?: boolean;
  content?: unknown;
  source?: { media_type?: string; data?: string };
}

export function blocksOf(content: unknown): Block[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return Array.isArray(content) ? (content as Block[]) : [];
}

export const textOf = (content: unknown): string =>
  blocksOf(content)
    .flatMap(({ text }) => text ?? [])
    .join("\n");

const hunk = z.object({ oldStart: z.number(), newStart: z.number(), lines: z.array(z.string()) });
const edited = z.object({
  structuredPatch: z.array(hunk),
  type: z.optional(z.string()),
  content: z.optional(z.string()),
});

function diffIn(result: unknown): string | undefined {
  const { data } = edited.safeParse(result);
  if (!data) return undefined;
  return (
    data.type === "create"
      ? describeChange({ before: "", after: data.content ?? "" })
      : describeChange(data.structuredPatch)
  ).diff;
}

/** `result` is what the tool gave besides its text. */
export function eventsOf(block: Block, id: string, result?: unknown): AgentEvent[] {
  const { type, text = "", thinking = "", name = "" } = block;
  if (type === "text") return [{ type: "said", id, kind: "assistant", text }];
  if (type === "thinking") return [{ type: "said", id, kind: "thinking", text: thinking }];
  if (type === "tool_use") {
    const input = (block.input ?? {}) as Record<string, unknown>;
    const named = [input.command, input.pattern, input.file_path, input.description, ...Object.values(input)];
    const subject = isTodoTool(name) ? todoSubjectOf(input) : named.find((value) => typeof value === "string");
    const shown = name.startsWith(TAU_TOOLS) ? name.slice(TAU_TOOLS.length) : name;
    return [
      {
        type: "tool",
        call: block.id ?? id,
        name: shown,
        action: actionOf(name),
        subject,
        input: JSON.stringify(input),
      },
    ];
  }
  if (type !== "tool_result") return [];
  const images = blocksOf(block.content).flatMap(({ type: kind, source: { media_type: mime, data } = {} }) =>
    kind === "image" && mime && data ? { mime, data } : [],
  );
  const status = block.is_error ? "failed" : "done";
  return [
    {
      type: "tool",
      call: block.tool_use_id ?? id,
      status,
      output: textOf(block.content),
      diff: diffIn(result),
      images,
    },
  ];
}
