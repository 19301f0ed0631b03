// A rollout is the file in which Codex keeps a conversation: what the model got and gave, and the events that were shown.
import { unknownEvent } from "tau/kit/agent";
import { DAMAGED_LINE, type PastEvent, readJsonLines } from "../acp/host-api.ts";
import { eventsOf } from "./items.ts";
import { callEvents, type Content, imagesIn, type Payload, textIn, userCommandEvents } from "./rollout-calls.ts";

type Event = PastEvent["event"];
type Images = ReturnType<typeof imagesIn>;

interface Line {
  timestamp?: string;
  type?: string;
  payload?: Payload;
}

/** The kinds of line that get no row, by the reason for that. */
const IGNORED = {
  "settings and context for the model": `session_meta turn_context world_state event_msg/thread_settings_applied
    event_msg/session_configured response_item/additional_tools response_item/configuration_update
    event_msg/thread_name_updated dynamic_tools_updated retained_context`,
  "token counts": "token_usage_record event_msg/token_count",
  "Codex's own checkpoints": "response_item/ghost_snapshot",
  "the start of a turn, which its prompt marks": "event_msg/task_started event_msg/turn_started",
  "a compaction, whose row comes from the `compacted` line": `event_msg/context_compacted response_item/compaction
    response_item/compaction_summary response_item/context_compaction response_item/compaction_trigger`,
  "a second record of a call or a reply": `event_msg/exec_command_end event_msg/web_search_end
    event_msg/view_image_tool_call event_msg/image_generation_end event_msg/exited_review_mode
    event_msg/collab_agent_spawn_end event_msg/collab_agent_interaction_end event_msg/collab_waiting_end
    event_msg/collab_close_end event_msg/collab_resume_end event_msg/agent_reasoning
    event_msg/agent_reasoning_raw_content event_msg/mcp_tool_call_end
    event_msg/dynamic_tool_call_response event_msg/plan_update event_msg/turn_diff event_msg/raw_response_item
    event_msg/raw_response_completed event_msg/sub_agent_activity inter_agent_communication_metadata`,
  "progress, whose result is a line of its own": `event_msg/item_started event_msg/agent_message_content_delta
    event_msg/plan_delta event_msg/reasoning_content_delta event_msg/reasoning_raw_content_delta
    event_msg/agent_reasoning_section_break event_msg/exec_command_begin event_msg/exec_command_output_delta
    event_msg/terminal_interaction event_msg/mcp_tool_call_begin event_msg/web_search_begin
    event_msg/image_generation_begin event_msg/patch_apply_begin event_msg/patch_apply_updated
    event_msg/dynamic_tool_call_request event_msg/collab_agent_spawn_begin event_msg/collab_agent_interaction_begin
    event_msg/collab_waiting_begin event_msg/collab_close_begin event_msg/collab_resume_begin event_msg/stream_error
    event_msg/safety_buffering event_msg/thread_queue_changed`,
  "a question or a review, whose call shows what came of it": `event_msg/exec_approval_request
    event_msg/apply_patch_approval_request event_msg/request_permissions event_msg/request_user_input
    event_msg/elicitation_request event_msg/elicitation_abandoned event_msg/guardian_assessment`,
  "the state of the program at that time": `event_msg/auth_recovery_started event_msg/auth_recovery_completed
    event_msg/environment_connected event_msg/environment_disconnected event_msg/mcp_startup_update
    event_msg/mcp_startup_complete event_msg/deprecation_notice event_msg/shutdown_complete event_msg/hook_started
    event_msg/hook_completed event_msg/model_verification event_msg/turn_moderation_metadata security_risk_score
    event_msg/realtime_conversation_started event_msg/realtime_conversation_realtime
    event_msg/realtime_conversation_closed event_msg/realtime_conversation_sdp
    event_msg/realtime_conversation_list_voices_response`,
};
export const IGNORED_KINDS = new Set(Object.values(IGNORED).flatMap((kinds) => kinds.split(/\s+/)));

/** The first versions record their own instructions as prompts. */
const INSTRUCTIONS = /^\s*<(environment_context|user_instructions)>/;

/** Codex's editor extensions and app put a list of open files, or of attachments, before the user's request. */
export function ownWords(text: string): string {
  if (INSTRUCTIONS.test(text)) return "";
  return text.replace(
    /^\s*# (?:Context from my IDE setup|Files mentioned by the user):[^]*?## My request for Codex:\s*/,
    "",
  );
}

function kindOf({ type = "untyped", payload }: Line): string {
  return type === "event_msg" || type === "response_item" ? `${type}/${payload?.type}` : type;
}

function notice(level: "info" | "warning" | "error", text: string, detail?: string): Event[] {
  return [{ type: "notice", level, text, detail }];
}

export class Rollout {
  /** Whether the file is in the format that stores the server's items. */
  hasItems = false;
  /** The whole conversation, if the file is in the older format. */
  readonly past: PastEvent[] = [];
  /** By the id of a prompt's item. The server gives only their paths, and the files are often temporary. */
  readonly images = new Map<string, Images>();
  /** The model's calls, and the damaged and unknown lines, by the id of the item before them. */
  readonly #afterItem = new Map<string, { call?: string; past: PastEvent }[]>();
  #lastItem = "";
  #goal = "";
  #lastImages: Images = [];
  /** A reply is written as an event and as the model's message, in either order. Some versions write only one. */
  #unpairedReply: { kind: string; text: string } | undefined;
  /** The rows of each call: a patch has one for each file. */
  readonly #rows = new Map<string, string[]>();
  readonly #mentioned = new Set<string>();

  constructor(path: string) {
    let at = 0;
    for (const line of readJsonLines(path) as Generator<Line | undefined>) {
      at = Date.parse(line?.timestamp ?? "") || at;
      const isCall = !line || (line.type === "response_item" && /_(call|output)$/.test(line.payload?.type ?? ""));
      for (const event of this.#read(line)) {
        if (!this.hasItems) this.past.push({ at, event });
        // The server lists the items, and nothing else.
        else if (isCall || (event.type === "unknown" && event.kind !== "event_msg/item_completed"))
          this.#afterItem
            .get(this.#lastItem)
            ?.push({ call: line?.payload?.call_id ?? line?.payload?.id, past: { at, event } });
      }
    }
  }

  /** The calls that follow an item and that the server does not list, such as changes to the plan. */
  callsAfter(item: string, listed: ReadonlySet<string>): PastEvent[] {
    return (this.#afterItem.get(item) ?? []).flatMap(({ call = "", past }) => (listed.has(call) ? [] : past));
  }

  #read(line: Line | undefined): Event[] {
    if (!line) return [DAMAGED_LINE];
    const kind = kindOf(line);
    if (kind === "session_meta") this.hasItems ||= line.payload?.history_mode === "paginated";
    if (IGNORED_KINDS.has(kind)) return [];
    try {
      const events = this.#eventsOf(kind, line.payload ?? {});
      if (events) return events;
    } catch (error) {
      // A field has another shape than in the versions that Tau knows.
      if (!(error instanceof TypeError)) throw error;
    }
    // Bookkeeping that a later version adds would else fill the transcript.
    if (line.type !== "response_item" && this.#mentioned.has(kind)) return [];
    this.#mentioned.add(kind);
    return [unknownEvent(kind, line.payload ?? line)];
  }

  #eventsOf(kind: string, payload: Payload): Event[] | undefined {
    const { message = "", item, content, summary } = payload;
    const id = String(this.past.length);
    switch (kind) {
      case "event_msg/user_message":
        this.#unpairedReply = undefined;
        if (INSTRUCTIONS.test(message)) return [];
        return [{ type: "prompted", text: ownWords(message), images: this.#lastImages.splice(0) }];
      case "event_msg/agent_message":
        return this.#reply(kind, message);
      case "response_item/message":
        if (payload.role === "assistant") return this.#reply(kind, textIn(content));
        if (payload.role !== "user") return [];
        // Unless it is a `!` command, the message is context, or a prompt whose event follows.
        this.#lastImages = imagesIn(content);
        return userCommandEvents(id, textIn(content));
      case "response_item/reasoning": {
        const parts: Content = summary?.length ? summary : (content ?? []);
        return [{ type: "said", id, kind: "thinking", text: textIn(parts, "\n\n") }];
      }
      case "event_msg/item_completed":
        if (!item) return undefined;
        this.#afterItem.set((this.#lastItem = item.id), []);
        if (item.type === "UserMessage") this.images.set(item.id, this.#lastImages.splice(0));
        return item.type === "Plan" ? [{ type: "said", id, kind: "assistant", text: item.text ?? "" }] : undefined;
      case "event_msg/patch_apply_end":
        return this.#appliedPatch(payload);
      case "event_msg/entered_review_mode":
        return [{ type: "prompted", text: `/review ${payload.user_facing_hint ?? ""}`.trim() }];
      case "event_msg/turn_aborted":
        return notice("info", "Stopped.");
      case "event_msg/model_reroute":
        return notice("warning", `This was answered by ${payload.to_model} instead of ${payload.from_model}.`);
      case "event_msg/thread_goal_updated": {
        // Codex writes the goal again whenever its token count changes.
        const text = `The goal is ${payload.goal?.status}: ${payload.goal?.objective}`;
        return text === this.#goal ? [] : notice("info", (this.#goal = text));
      }
      case "inter_agent_communication":
      case "response_item/agent_message":
        return notice("info", `Codex received a message from ${payload.author}.`, textIn(content) || undefined);
      case "event_msg/warning":
      case "event_msg/guardian_warning":
        return notice("warning", message);
      case "event_msg/error":
        return notice("error", message);
      case "event_msg/task_complete":
      case "event_msg/turn_complete":
        return payload.error ? notice("error", payload.error.message) : [];
      case "event_msg/thread_rolled_back":
        this.#forget(payload.num_turns ?? 0);
        return [];
      case "compacted":
        return notice("info", "The conversation was compacted.", message || undefined);
      default:
        return kind.startsWith("response_item/") ? callEvents(id, payload, this.#rows) : undefined;
    }
  }

  #reply(kind: string, text: string): Event[] {
    const other = this.#unpairedReply;
    // The event leaves out markup that the model wrote, such as its citations.
    const isPair =
      other !== undefined &&
      other.kind !== kind &&
      (other.text.includes(text.trim()) || text.includes(other.text.trim()));
    this.#unpairedReply = isPair ? undefined : { kind, text };
    return isPair ? [] : [{ type: "said", id: String(this.past.length), kind: "assistant", text }];
  }

  /** Codex's record of an applied patch has line numbers, so it replaces the rows made from the model's call. */
  #appliedPatch({ call_id: id = "", changes = {}, success }: Payload): Event[] {
    const files = Object.entries(changes).map(([path, { type, move_path, unified_diff, content }]) => ({
      path,
      kind: { type, move_path },
      diff: unified_diff ?? content ?? "",
    }));
    if (!success || files.length === 0) return [];
    const rows = this.#rows.get(id) ?? [];
    const isRow = ({ event }: PastEvent): boolean => event.type === "tool" && rows.includes(event.call);
    for (let left = rows.length; left > 0 && !this.hasItems; left--)
      this.past.splice(this.past.findLastIndex(isRow), 1);
    this.#rows.set(id, []);
    return eventsOf({ type: "fileChange", id, changes: files, status: "completed" }, true);
  }

  #forget(turns: number): void {
    for (let at = this.past.length - 1, left = turns; at >= 0 && left > 0; at--) {
      const entry = this.past[at];
      if (!entry || entry.forgotten) continue;
      entry.forgotten = true;
      if (entry.event.type === "prompted") left--;
    }
  }
}
