import { setTimeout as sleep } from "node:timers/promises";
import type {
  PermissionOption,
  RequestPermissionRequest,
  RequestPermissionResponse,
  ToolCallUpdate,
} from "@agentclientprotocol/sdk";
import { Approval, Prompt, type Transcript } from "tau/kit";
import {
  type Asked,
  askOrRemember,
  foldersOf,
  reasonIn,
  secretsAtStake,
  toolSubject,
  verbForWriting,
} from "../access/api.ts";
import { type AgentHost, describeChange } from "./host-api.ts";
import { todosIn } from "./plans.ts";

type ToolAction = Extract<Transcript.Item, { kind: "tool" }>["action"];

const ACTIONS = new Map<unknown, ToolAction>(
  Object.entries({ read: "read", edit: "edit", search: "search", execute: "run" } as const),
);

const PATH_WAIT_MS = 5000;
const PATH_POLL_MS = 20;

/** Grok labels this option `allow_once`, although it switches all later approvals off. */
const ALWAYS_APPROVE = "enable-always-approve";
/** How OpenCode and Gemini CLI name the tools that Tau serves. */
const TAU_TOOL = /^(?:mcp_)?tau_+(\w+)$|^(\w+) \(tau MCP Server\)/;

/** The fields of a raw result that hold its text. */
const RESULT_FIELDS = ["stdout", "stderr", "content", "output", "error"];

const resultOf = ({ rawOutput }: ToolCallUpdate) => (rawOutput ?? {}) as Record<string, unknown>;

/** Cursor sends a call's result in `rawOutput` alone. */
function rawOutputOf(call: ToolCallUpdate): string {
  const { rawOutput = "" } = call;
  if (typeof rawOutput === "string") return rawOutput;
  const parts = RESULT_FIELDS.map((field) => resultOf(call)[field]).filter((part) => typeof part === "string");
  return parts.length > 0 ? parts.filter(Boolean).join("\n") : JSON.stringify(rawOutput, null, 2);
}

function statusOf(call: ToolCallUpdate): "running" | "done" | "failed" {
  if (call.status !== "completed") return call.status === "failed" ? "failed" : "running";
  // Cursor calls a command completed whatever its exit code.
  const { exitCode, error } = resultOf(call);
  return exitCode || error ? "failed" : "done";
}

const diffsIn = ({ content }: ToolCallUpdate) => content?.filter((part) => part.type === "diff") ?? [];

function commandIn({ rawInput, title }: ToolCallUpdate): string {
  const { command } = (rawInput ?? {}) as { command?: unknown };
  return typeof command === "string" ? command : (title ?? "");
}

function cardFor(call: ToolCallUpdate, cwd: string): ReturnType<typeof Approval.card> {
  const diffs = diffsIn(call);
  const [only] = diffs.length === 1 ? diffs : [];
  const lines = diffs.flatMap(({ path, oldText, newText }) => [
    ...(only ? [] : [` ${path}`]),
    ...describeChange({ before: oldText ?? "", after: newText }).lines,
  ]);
  if (diffs.length > 0)
    return Approval.card(
      only
        ? `${only.oldText ? "Edit" : verbForWriting(only.path, cwd)} ${only.path}?`
        : `Change ${diffs.length} files?`,
      "diff",
      lines,
    );
  if (call.kind === "execute") return Approval.card("Run this command?", "code", [commandIn(call)]);
  const about = [call.title ?? "", ...(call.rawInput ? [JSON.stringify(call.rawInput, null, 2)] : [])];
  return Approval.card("Allow this tool call?", "code", about);
}

/** A rule may cover a command only where the agent says exactly what it runs, and in which folder. */
function commandSubject({ rawInput, title, content }: ToolCallUpdate, agent: string): Asked["subject"] {
  const { command, workdir, cwd = workdir } = (rawInput ?? {}) as Record<string, unknown>;
  if (typeof command === "string") return { kind: "command", command, cwd: typeof cwd === "string" ? cwd : undefined };
  const [about] =
    content?.flatMap((part) => (part.type === "content" && part.content.type === "text" ? part.content.text : [])) ??
    [];
  return agent === "gemini" && title && about?.startsWith("[current working directory ")
    ? { kind: "command", command: title }
    : undefined;
}

/** A turn's tool calls. The protocol sends only the fields of a call that have changed. */
export class Calls {
  readonly #host: AgentHost;
  readonly #known = new Map<string, ToolCallUpdate>();
  /** OpenCode's first title for a call is the tool's name, and its later ones describe the result. */
  readonly #names = new Map<string, ToolCallUpdate["title"]>();

  /** The user's reasons for denials, which the protocol cannot carry with the answer. */
  readonly untoldReasons: string[] = [];

  constructor(host: AgentHost) {
    this.#host = host;
  }

  clear(): void {
    this.#known.clear();
    this.#names.clear();
    this.untoldReasons.length = 0;
  }

  update(changes: ToolCallUpdate): ToolCallUpdate {
    const before = this.#known.get(changes.toolCallId);
    // OpenCode's request for permission has empty arguments, in place of those that it has reported.
    const isEmpty = (name: string, value: unknown): boolean =>
      value === null ||
      value === undefined ||
      ((name === "rawInput" || name === "locations") && Object.keys(value).length === 0);
    const given = Object.entries(changes).filter(([name, value]) => !isEmpty(name, value));
    const call: ToolCallUpdate = { ...before, ...Object.fromEntries(given), toolCallId: changes.toolCallId };
    if (!before && /^\w+$/.test(call.title ?? "")) this.#names.set(call.toolCallId, call.title);
    // The diff that was approved stays, if the result names none.
    if (before && diffsIn(call).length === 0) call.content = [...diffsIn(before), ...(call.content ?? [])];
    this.#known.set(call.toolCallId, call);

    const diffs = diffsIn(call);
    const said = call.content?.flatMap((part) => (part.type === "content" ? part.content : [])) ?? [];
    const path = diffs[0]?.path ?? call.locations?.[0]?.path;
    const kind = ACTIONS.get(call.kind) ?? "other";
    const isAboutFile = kind === "read" || kind === "edit";
    const action =
      isAboutFile && path === undefined ? "other" : diffs.length === 1 && !diffs[0]?.oldText ? "write" : kind;
    const status = statusOf(call);
    const name =
      call.name ?? (action === "other" ? (this.#names.get(call.toolCallId) ?? call.title) : call.kind) ?? undefined;
    const output = said.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
    this.#host.report({
      type: "tool",
      call: call.toolCallId,
      name: TAU_TOOL.exec(name ?? "")?.findLast(Boolean) ?? name,
      action,
      subject:
        action === "run" ? commandIn(call) : action === "other" ? "" : isAboutFile ? path : (call.title ?? undefined),
      input: JSON.stringify(call.rawInput ?? {}),
      status,
      output: said.length > 0 || status === "running" ? output : rawOutputOf(call),
      diff:
        status === "done"
          ? diffs
              .map(({ oldText, newText }) => describeChange({ before: oldText ?? "", after: newText }).diff)
              .join("\n ⋯\n")
          : undefined,
      images: said.flatMap((part) => (part.type === "image" ? { mime: part.mimeType, data: part.data } : [])),
    });
    const todos = name === "todowrite" && status === "done" && todosIn(call.rawInput);
    if (todos) this.#host.report({ type: "todos", todos });
    return call;
  }

  /** Tau only ever allows a call once, because "always" would change the agent's own settings. */
  async permit({ toolCall, options }: RequestPermissionRequest): Promise<RequestPermissionResponse> {
    // In the sandbox, the whole program is confined as a command is, whatever it calls.
    const isSandboxed = this.#host.launch.thread?.sandbox !== undefined;
    const reported = this.update(toolCall);
    const call = isSandboxed && reported.kind === "read" ? await this.#withPath(reported) : reported;
    const action = ACTIONS.get(call.kind) ?? (isSandboxed ? "run" : "other");
    const request = {
      name: call.name ?? call.kind ?? "tool",
      action,
      input: JSON.stringify({ path: call.locations?.[0]?.path, ...(call.rawInput ?? { title: call.title }) }),
    };
    const refusal = await this.#host.gate(request);
    const allowing = options.filter(({ kind, optionId }) => kind === "allow_once" && optionId !== ALWAYS_APPROVE);
    const rejecting = options.filter(({ kind }) => kind === "reject_once");
    const isQuestion = allowing.length > 1;
    const picked =
      refusal === undefined && isQuestion ? await this.#pick(call, [...allowing, ...rejecting]) : undefined;
    const allowed = isQuestion
      ? picked?.kind === "allow_once"
      : refusal === undefined && (isSandboxed || (await this.#approve(call)));
    const option = picked ?? (allowed ? allowing[0] : rejecting[0]);
    if (!allowed || !option) {
      const reason =
        refusal ?? (allowed ? "The agent offers no way to allow this call just once." : Approval.DENIALS.unattributed);
      this.update({
        toolCallId: call.toolCallId,
        status: "failed",
        content: [{ type: "content", content: { type: "text", text: reason } }],
      });
    }
    return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
  }

  /** OpenCode names the file that it wants to read in an update, which its request for permission can overtake. */
  async #withPath(call: ToolCallUpdate): Promise<ToolCallUpdate> {
    for (let waited = 0; waited < PATH_WAIT_MS; waited += PATH_POLL_MS) {
      const known = this.#known.get(call.toolCallId);
      if (known?.locations?.length) return known;
      await sleep(PATH_POLL_MS);
    }
    throw new Error("The agent did not say which file it wants to read.");
  }

  async #approve(call: ToolCallUpdate): Promise<boolean> {
    const asked = await this.#questionAbout(call);
    const refusal = asked && (await askOrRemember(this.#host, asked));
    const reason = reasonIn(refusal);
    if (reason) this.untoldReasons.push(`About the call ${JSON.stringify(call.title ?? call.kind)}: ${reason}`);
    return refusal === undefined;
  }

  async #questionAbout(call: ToolCallUpdate): Promise<Asked | undefined> {
    const { launch } = this.#host;
    const card = cardFor(call, launch.cwd);
    const located = call.locations?.map(({ path }) => path) ?? [];
    const isReading = call.kind === "read" || call.kind === "search";
    // Gemini CLI asks about reading only because Tau's policy tells it to. It does not say where it searches.
    if (
      isReading &&
      launch.kind === "gemini" &&
      Prompt.restricts(launch.thread?.access) &&
      launch.thread?.access !== "sandbox"
    )
      return call.kind === "read" && located.length > 0
        ? secretsAtStake(this.#host, { name: "read", action: "read", input: { path: located } })
        : secretsAtStake(this.#host, { name: "search", action: "search", input: { path: foldersOf(launch) } });
    if (call.kind === "execute") return { card, subject: commandSubject(call, launch.kind) };
    const changed = diffsIn(call).map(({ path }) => path);
    if (changed.length > 0) return { card, subject: { kind: "edits", paths: [...changed, ...located] } };
    const name = call.name ?? this.#names.get(call.toolCallId) ?? /^\S+ \(.+ MCP Server\)$/.exec(call.title ?? "")?.[0];
    const isTool = name && (call.kind ?? "other") === "other";
    return { card, subject: isTool ? toolSubject(name, call.rawInput) : undefined };
  }

  /** Several ways to allow a call make a question, which not even full access answers for the user. */
  async #pick(call: ToolCallUpdate, options: PermissionOption[]): Promise<PermissionOption | undefined> {
    const hasDuplicates = new Set(options.map(({ name }) => name)).size < options.length;
    const labels = options.map(({ name }, index) => (hasDuplicates ? `${index + 1}. ${name}` : name));
    const acts = call.kind === "execute" || diffsIn(call).length > 0;
    const { title, detail } = acts
      ? cardFor(call, this.#host.launch.cwd)
      : { title: call.title ?? "Choose one", detail: undefined };
    const answer = await this.#host.ask({ kind: "select", title, detail, options: labels });
    return options.find((_, index) => labels[index] === answer);
  }
}
