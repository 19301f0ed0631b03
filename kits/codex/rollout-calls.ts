// The model's raw calls in a rollout, and their outputs, as Tau's events.
import * as z from "zod/mini";
import type { AgentEvent } from "../acp/host-api.ts";
import type { Change } from "./wire.ts";

type ToolEvent = Extract<AgentEvent, { type: "tool" }>;
type Call = Omit<ToolEvent, "type" | "call">;

export type Content = string | { type?: string; text?: string; image_url?: string }[];

/** The fields of a line's payload that Tau reads. */
export interface Payload {
  type?: string;
  id?: string;
  history_mode?: string;
  message?: string;
  role?: string;
  content?: Content | null;
  summary?: Content;
  item?: { type: string; id: string; text?: string };
  user_facing_hint?: string;
  error?: { message: string } | null;
  num_turns?: number;
  author?: string;
  from_model?: string;
  to_model?: string;
  goal?: { objective: string; status: string };
  call_id?: string;
  name?: string;
  namespace?: string;
  arguments?: unknown;
  input?: string;
  action?: { command?: string[]; query?: string; url?: string };
  output?: Content | { content?: string };
  tools?: unknown;
  revised_prompt?: string;
  result?: string;
  success?: boolean;
  changes?: Record<string, Change["kind"] & { unified_diff?: string; content?: string }>;
}

const SHELLS = /^(shell|shell_command|exec_command|container\.exec|local_shell)$/;
/** The lines that Codex puts before a command's output. */
const OUTPUT_HEAD =
  /^(?:(?:Chunk ID|Wall time|Duration|Exit code|Original token count|Total output lines|Process (?:exited|running))\b.*\n)+Output:\n?/;
/** Codex's own words for a call that did not run. */
const NOT_RUN =
  /^(apply_patch verification failed|unsupported call|aborted|failed (in sandbox|to parse)|execution error|(exec command|patch) rejected)/;

export function textIn(content: Content | null | undefined, separator = "\n"): string {
  return typeof content === "string" ? content : (content ?? []).flatMap(({ text }) => text ?? []).join(separator);
}

export function imagesIn(content: Content | null | undefined): { mime: string; data: string }[] {
  return (Array.isArray(content) ? content : []).flatMap(({ image_url: url = "" }) => {
    const [head, mime] = /^data:([\w/+.-]+);base64,/.exec(url) ?? [];
    return head && mime ? { mime, data: url.slice(head.length) } : [];
  });
}

function parsed(json: unknown): Record<string, unknown> {
  try {
    return Object(typeof json === "string" ? JSON.parse(json) : json) as Record<string, unknown>;
  } catch {
    // Most outputs are not JSON, and a model's arguments may not be.
    return {};
  }
}

/** One call for each file of a patch in Codex's own format. That format has no line numbers, which 0 stands for. */
function patchCalls(patch: string): Call[] {
  const files = patch.replace(/^\*\*\* End Patch[^]*/m, "").split(/^\*\*\* (?=(?:Add|Update|Delete) File: )/m);
  return files.slice(1).map((file) => {
    const [head = "", ...lines] = file.trimEnd().split(/\r?\n/);
    const [isNew, path] = [head.startsWith("Add"), head.replace(/^\w+ File: /, "")];
    const moved = /^\*\*\* Move to: (.*)/.exec(lines[0] ?? "")?.[1];
    const diff = lines
      .filter((line) => !line.startsWith("***"))
      .flatMap((line, at) => {
        if (line.startsWith("@@")) return at === 0 ? [] : " ⋯";
        return `${line[0] ?? " "}${isNew ? at + 1 : 0} ${line.slice(1)}`;
      });
    const input = JSON.stringify({ path, type: head.split(" ", 1)[0]?.toLowerCase(), move_path: moved });
    return {
      name: "apply_patch",
      action: isNew ? "write" : "edit",
      subject: moved ?? path,
      input,
      diff: diff.join("\n"),
    };
  });
}

/** The command as the model wrote it, without the shell around it. */
function commandIn(words: unknown): string {
  if (!Array.isArray(words)) return typeof words === "string" ? words : "";
  return words.length === 3 && /^-(l?c|Command)$/.test(String(words[1])) ? String(words[2]) : words.join(" ");
}

function callsIn({ name = "local_shell", namespace, arguments: json, input, action }: Payload): Call[] {
  const given = parsed(json ?? action ?? { input });
  const raw = typeof json === "string" ? json : JSON.stringify(given);
  const command = SHELLS.test(name) ? commandIn(given.cmd ?? given.command) : undefined;
  const patch =
    name === "apply_patch"
      ? given.input
      : /^apply_?patch\s/.test(command ?? "") && command?.replace("*** Begin", "\n$&");
  const files = typeof patch === "string" ? patchCalls(patch) : [];
  if (files.length > 0) return files;
  if (command !== undefined) return [{ name: "shell", action: "run", subject: command, input: raw }];
  const shown = [namespace, name]
    .filter(Boolean)
    .join(".")
    .replace(/^mcp__(tau(__|\.))?/, "")
    .replace("__", ".");
  const subject = Object.values(given).find((value) => typeof value === "string");
  return [{ name: shown, action: name === "view_image" ? "read" : "other", subject, input: raw }];
}

function resultIn(text: string): Pick<Call, "status" | "output"> {
  const { output, metadata } = text.startsWith('{"output":') ? parsed(text) : {};
  if (typeof output === "string") return { output, status: parsed(metadata).exit_code ? "failed" : "done" };
  const [head = ""] = OUTPUT_HEAD.exec(text) ?? [];
  const hasFailed = /(Exit code:|exited with code) -?[1-9]/.test(head) || NOT_RUN.test(text);
  return { output: text.slice(head.length), status: hasFailed ? "failed" : "done" };
}

/** A `!` command, which Codex records as a message from the user. */
export function userCommandEvents(call: string, message: string): ToolEvent[] {
  const [, command, result = ""] =
    /^<user_shell_command>\n<command>\n([^]*?)\n<\/command>\n<result>\n([^]*)\n<\/result>/.exec(message) ?? [];
  if (command === undefined) return [];
  const input = JSON.stringify({ command });
  return [
    { type: "tool", call, name: "shell", action: "run", subject: command, input, byUser: true, ...resultIn(result) },
  ];
}

const TODO_STATUS = { pending: "pending", in_progress: "active", completed: "done" } as const;
const plan = z.object({
  plan: z.array(z.object({ step: z.string(), status: z.enum(["pending", "in_progress", "completed"]) })),
});

function todoEvents({ name, arguments: json }: Payload): AgentEvent[] {
  const steps = name === "update_plan" && plan.safeParse(parsed(json)).data?.plan;
  if (!steps) return [];
  return [{ type: "todos", todos: steps.map(({ step, status }) => ({ text: step, status: TODO_STATUS[status] })) }];
}

/** `undefined` if the payload is no call and no output. `rows` has the names of the rows of each call so far. */
export function callEvents(unnamed: string, payload: Payload, rows: Map<string, string[]>): AgentEvent[] | undefined {
  const { type = "", action, output, result } = payload;
  const id = payload.call_id ?? payload.id ?? unnamed;
  if (type === "web_search_call") {
    const subject = action?.query ?? action?.url;
    return [{ type: "tool", call: id, name: "web_search", action: "search", subject, status: "done" }];
  }
  if (type === "image_generation_call") {
    const images = result ? [{ mime: "image/png", data: result }] : [];
    return [
      { type: "tool", call: id, name: "image_generation", subject: payload.revised_prompt, images, status: "done" },
    ];
  }
  if (/^(function|custom_tool|local_shell|tool_search)_call$/.test(type)) {
    const calls = callsIn(type === "tool_search_call" ? { ...payload, name: "tool_search" } : payload);
    const events = calls.map((call, index): ToolEvent => ({ type: "tool", call: `${id}/${index}`, ...call }));
    rows.set(
      id,
      events.map(({ call }) => call),
    );
    return [...events, ...todoEvents(payload)];
  }
  if (!/^(function_call|custom_tool_call|tool_search)_output$/.test(type)) return undefined;
  const content = typeof output === "object" && !Array.isArray(output) ? output.content : output;
  const ended = { ...resultIn(textIn(content ?? JSON.stringify(payload.tools))), images: imagesIn(content) };
  return (rows.get(id) ?? [id]).map((call) => ({ type: "tool", call, ...ended }));
}
