import type { RequestPermissionRequest, RequestPermissionResponse, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { approvalCard, DENIALS, type Item } from "tau/kit";
import { type AgentHost, describeChange } from "tau/kit/agent";

type ToolAction = Extract<Item, { kind: "tool" }>["action"];

const ACTIONS = new Map<unknown, ToolAction>(
  Object.entries({ read: "read", edit: "edit", search: "search", execute: "run" } as const),
);

const diffsIn = ({ content }: ToolCallUpdate) => content?.filter((part) => part.type === "diff") ?? [];

function commandIn({ rawInput, title }: ToolCallUpdate): string {
  const { command } = (rawInput ?? {}) as { command?: unknown };
  return typeof command === "string" ? command : (title ?? "");
}

function cardFor(call: ToolCallUpdate): ReturnType<typeof approvalCard> {
  const diffs = diffsIn(call);
  const [only] = diffs.length === 1 ? diffs : [];
  const lines = diffs.flatMap(({ path, oldText, newText }) => [
    ...(only ? [] : [` ${path}`]),
    ...describeChange({ before: oldText ?? "", after: newText }).lines,
  ]);
  if (diffs.length > 0)
    return approvalCard(
      only ? `${only.oldText ? "Edit" : "Write"} ${only.path}?` : `Change ${diffs.length} files?`,
      "diff",
      lines,
    );
  if (call.kind === "execute") return approvalCard("Run this command?", "code", [commandIn(call)]);
  const about = [call.title ?? "", ...(call.rawInput ? [JSON.stringify(call.rawInput, null, 2)] : [])];
  return approvalCard("Allow this call?", "code", about);
}

/** A turn's tool calls. The protocol sends only the fields of a call that have changed. */
export class Calls {
  readonly #host: AgentHost;
  readonly #known = new Map<string, ToolCallUpdate>();

  constructor(host: AgentHost) {
    this.#host = host;
  }

  clear(): void {
    this.#known.clear();
  }

  update(changes: ToolCallUpdate): ToolCallUpdate {
    const before = this.#known.get(changes.toolCallId);
    const given = Object.entries(changes).filter(([, value]) => value !== null && value !== undefined);
    const call: ToolCallUpdate = { ...before, ...Object.fromEntries(given), toolCallId: changes.toolCallId };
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
    const status = call.status === "completed" ? "done" : call.status === "failed" ? "failed" : "running";
    this.#host.report({
      type: "tool",
      call: call.toolCallId,
      name: call.name ?? (action === "other" ? (call.title ?? undefined) : (call.kind ?? undefined)),
      action,
      subject:
        action === "run" ? commandIn(call) : action === "other" ? "" : isAboutFile ? path : (call.title ?? undefined),
      input: JSON.stringify(call.rawInput ?? {}),
      status,
      output: said.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n"),
      diff:
        status === "done"
          ? diffs
              .map(({ oldText, newText }) => describeChange({ before: oldText ?? "", after: newText }).diff)
              .join("\n ⋯\n")
          : undefined,
      images: said.flatMap((part) => (part.type === "image" ? { mime: part.mimeType, data: part.data } : [])),
    });
    return call;
  }

  /** Tau only ever allows a call once, because "always" would change the agent's own settings. */
  async permit({ toolCall, options }: RequestPermissionRequest): Promise<RequestPermissionResponse> {
    const call = this.update(toolCall);
    const action = ACTIONS.get(call.kind) ?? "other";
    const request = {
      name: call.name ?? call.kind ?? "tool",
      action,
      input: JSON.stringify(call.rawInput ?? { title: call.title }),
    };
    const refusal = await this.#host.gate(request);
    const allowed = refusal === undefined && (await this.#host.ask(cardFor(call))) === true;
    const option = options.find(({ kind }) => kind === (allowed ? "allow_once" : "reject_once"));
    if (!allowed || !option) {
      const text =
        refusal ?? (allowed ? "The agent offers no way to allow this call just once." : DENIALS.unattributed);
      this.update({
        toolCallId: call.toolCallId,
        status: "failed",
        content: [{ type: "content", content: { type: "text", text } }],
      });
    }
    return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
  }
}
