// The entries of Claude Code's session files as Tau's events. The format is not documented, and grows with each version.
import { stripVTControlCharacters } from "node:util";
import { unknownEvent } from "tau/kit/agent";
import { DAMAGED_LINE, describeChange, type PastEvent } from "../acp/host-api.ts";
import { type Block, blocksOf, eventsOf, textOf } from "./blocks.ts";
import { isTodoTool, todoEventOf } from "./todos.ts";

type Event = PastEvent["event"];

interface Edit {
  old_string?: string;
  new_string?: string;
}

interface Origin {
  kind?: string;
}

/** The fields of an entry that Tau reads. */
export interface Entry {
  type?: string;
  subtype?: string;
  uuid?: string;
  parentUuid?: string | null;
  /** The entry before a compaction, whose `parentUuid` is null. */
  logicalParentUuid?: string | null;
  timestamp?: string;
  cwd?: string;
  isSidechain?: boolean;
  isMeta?: boolean;
  isCompactSummary?: boolean;
  isApiErrorMessage?: boolean;
  origin?: Origin;
  message?: { content?: unknown; model?: string };
  toolUseResult?: unknown;
  content?: string;
  level?: string;
  customTitle?: string;
  prUrl?: string;
  hookErrors?: unknown[];
  attachment?: { type?: string; prompt?: unknown; commandMode?: string; origin?: Origin; hookName?: string };
  /** An attachment as the model was given it. */
  rendered?: unknown;
}

/** The kinds of entry that get no row, by the reason for that. */
const IGNORED = {
  "records of requests and their cost": `api-request api-request-blob api-request-route api-request-shape atis-latch
    cost-state tools-used content-replacement data-flow-records data-flow-incomplete system/turn_duration`,
  "retries and progress, whose result is an entry of its own":
    "progress call-started system/api_error system/api_retry",
  "the queue, whose prompts are entries of their own once they are sent": "queue-operation last-prompt",
  "titles that a model wrote": "summary ai-title",
  "Claude Code's own checkpoints": "file-history-snapshot file-history-delta attribution-snapshot",
  "the session's settings": `mode permission-mode memory-mode agent-name agent-color agent-setting tag worktree-state
    relocated bridge-session derived-from attachment/command_permissions`,
  "context for the model, which Claude Code does not show either": `system/microcompact_boundary attachment/environment
    attachment/model attachment/date attachment/date_change attachment/session_context attachment/prompt_snapshot
    attachment/remote_session_change attachment/deferred_tools_delta attachment/agent_listing_delta
    attachment/mcp_instructions_delta attachment/skill_listing attachment/invoked_skills attachment/file
    attachment/directory attachment/already_read_file attachment/compact_file_reference attachment/edited_text_file
    attachment/nested_memory attachment/todo_reminder attachment/task_reminder attachment/diagnostics
    attachment/opened_file_in_ide attachment/selected_lines_in_ide attachment/plan_mode attachment/plan_mode_exit
    attachment/auto_mode attachment/hook_success attachment/hook_additional_context`,
};
const IGNORED_KINDS = new Set(Object.values(IGNORED).flatMap((kinds) => kinds.split(/\s+/)));

/** Claude Code adds these to what the user typed. */
const ADDED_CONTEXT = /^\s*<(system-reminder|ide_opened_file|ide_selection|local-command-caveat)>[^]*?<\/\1>\s*/;
/** Other programs and agents speak in the user's role, inside one of these. */
const RELAYED =
  /^<(teammate-message|agent-message|cross-session-message|channel|coordinator-relay|remote-review|slack-[\w-]+|tick|user-prompt-submit-hook)[ >]/;
const HOOK_PROGRESS = /^Running \w+(:\S+)?\.\.\.$|^\w+(:\S+)? \[.*\] completed successfully/;
const SUB_AGENTS = "The steps of Claude Code's own sub-agents are not imported. Each call shows its task and result.";

function kindOf({ type = "untyped", subtype, attachment }: Entry): string {
  return [type, subtype ?? attachment?.type].filter(Boolean).join("/");
}

export function isBookkeeping(entry: Entry): boolean {
  return IGNORED_KINDS.has(kindOf(entry));
}

function tagged(text: string, tag: string): string | undefined {
  const [start, end] = [text.indexOf(`<${tag}>`), text.lastIndexOf(`</${tag}>`)];
  return start >= 0 && end > start ? text.slice(start + tag.length + 2, end) : undefined;
}

function notice(text: string, detail?: string, level: "info" | "warning" | "error" = "info"): Event {
  return { type: "notice", level, text, detail };
}

function withoutAddedContext(text: string): string {
  let rest = text;
  while (ADDED_CONTEXT.test(rest)) rest = rest.replace(ADDED_CONTEXT, "");
  return rest;
}

function unknownBlocks(blocks: Block[], known: RegExp): Event[] {
  return blocks.flatMap((value) => (known.test(value.type) ? [] : unknownEvent(`block/${value.type}`, value)));
}

/** Reads one file's entries in order. */
export class EntryReader {
  /** The kinds that already have a row. Bookkeeping that a later version adds would else fill the transcript. */
  readonly #mentioned = new Set<string>();
  readonly #edits = new Map<string, Edit[]>();
  readonly #todoCalls = new Map<string | undefined, Block>();
  #count = 0;
  /** The user's last `!` command, whose output is the next entry. */
  #shellCall = "";

  /** `undefined` is a damaged line. */
  read(entry: Entry | undefined): Event[] {
    this.#count++;
    if (!entry) return [DAMAGED_LINE];
    try {
      return this.#eventsOf(entry);
    } catch (error) {
      // A field has another shape than in the versions that Tau knows.
      if (!(error instanceof TypeError)) throw error;
      return [unknownEvent(kindOf(entry), entry)];
    }
  }

  #once(kind: string, event: Event): Event[] {
    if (this.#mentioned.has(kind)) return [];
    this.#mentioned.add(kind);
    return [event];
  }

  #eventsOf(entry: Entry): Event[] {
    const { type, message, attachment, content, level } = entry;
    const kind = kindOf(entry);
    if (entry.isSidechain) return this.#once("sub-agents", notice(SUB_AGENTS));
    if (isBookkeeping(entry)) return [];
    if (type === "user" && message) return this.#user(entry, blocksOf(message.content));
    if (type === "assistant" && message) return this.#assistant(entry, blocksOf(message.content));
    if (kind === "custom-title" && entry.customTitle) return [{ type: "titled", title: entry.customTitle.trim() }];
    if (kind === "pr-link" && entry.prUrl) return this.#once(entry.prUrl, notice(`Pull request: ${entry.prUrl}`));
    if (kind === "system/compact_boundary") return [notice("The conversation was compacted.")];
    if (kind === "system/local_command") return this.#typed(blocksOf(content));
    if (kind === "system/stop_hook_summary")
      return entry.hookErrors?.length ? [notice("A stop hook failed.", entry.hookErrors.join("\n\n"), "warning")] : [];
    // Older versions note each run of a hook.
    if (kind === "system" && level === "info" && HOOK_PROGRESS.test(stripVTControlCharacters(content ?? ""))) return [];
    if (type === "system" && content)
      return [
        notice(stripVTControlCharacters(content), undefined, level === "warning" || level === "error" ? level : "info"),
      ];
    if (kind === "attachment/queued_command")
      return this.#typed(blocksOf(attachment?.prompt), attachment?.origin, true);
    const unread = unknownEvent(kind, attachment ?? entry);
    if (/^attachment\/hook_.*error$/.test(kind))
      return this.#once(`${kind} ${attachment?.hookName}`, {
        type: "notice",
        detail: `\`\`\`json\n${unread.data}\n\`\`\``,
        level: "warning",
        text: `The hook ${attachment?.hookName} failed.`,
      });
    if (type === "attachment" && entry.rendered !== undefined) return [];
    return entry.uuid === undefined || type === "attachment" ? this.#once(kind, unread) : [unread];
  }

  #assistant({ isApiErrorMessage, message }: Entry, blocks: Block[]): Event[] {
    if (isApiErrorMessage) return [notice(textOf(blocks), undefined, "error")];
    // Claude Code writes this in the model's name, so that the roles alternate.
    if (message?.model === "<synthetic>" && textOf(blocks) === "No response requested.") return [];
    for (const { id = "", name, input } of blocks)
      if (name === "Edit" || name === "MultiEdit")
        this.#edits.set(id, [(input as { edits?: Edit[] }).edits ?? (input as Edit)].flat());
    for (const block of blocks) if (isTodoTool(block.name ?? "")) this.#todoCalls.set(block.id, block);
    return blocks.flatMap((block, index) => [
      ...eventsOf(block, `${this.#count}/${index}`),
      // Redacted thinking is encrypted.
      ...unknownBlocks([block], /^(text|thinking|redacted_thinking|tool_use)$/),
      ...(/^(Agent|Task)$/.test(block.name ?? "") ? this.#once("sub-agents", notice(SUB_AGENTS)) : []),
    ]);
  }

  /** Without Claude Code's own patch, an edit's diff is made from its arguments. 0 stands for an unknown line number. */
  #withDiff(event: Event): Event {
    if (event.type !== "tool" || event.diff) return event;
    const diffs = this.#edits
      .get(event.call)
      ?.map(({ old_string: before = "", new_string: after = "" }) =>
        describeChange({ before, after }).diff.replaceAll(/^([-+ ])\d+ /gm, (_, sign: string) => `${sign}0 `),
      );
    return { ...event, diff: diffs?.join("\n ⋯\n") };
  }

  #user({ isMeta, isCompactSummary, toolUseResult, origin }: Entry, blocks: Block[]): Event[] {
    if (isCompactSummary) return [notice("The model continued from this summary.", textOf(blocks))];
    const results = blocks.filter(({ type }) => type === "tool_result");
    const others = blocks.filter(({ type }) => type !== "tool_result");
    // A meta entry is text for the model, such as a command's template. With an origin, it is someone's message.
    const isHidden = isMeta && (origin?.kind ?? "human") === "human";
    return [
      ...results.flatMap((block) => eventsOf(block, "", toolUseResult)).map((event) => this.#withDiff(event)),
      ...results.flatMap(({ tool_use_id: id, is_error: hasFailed }) => {
        const call = hasFailed ? undefined : this.#todoCalls.get(id);
        return todoEventOf(call?.name ?? "", call?.input, toolUseResult) ?? [];
      }),
      ...(isHidden ? [] : this.#typed(others, origin, results.length > 0)),
    ];
  }

  /** What stands in the user's name: a prompt, or Claude Code's markup for something else. */
  #typed(blocks: Block[], { kind = "human" }: Origin = {}, steered = false): Event[] {
    const text = blocks
      .flatMap((block) => withoutAddedContext(block.text ?? "") || [])
      .join("\n")
      .trim();
    const images = blocks.flatMap(({ type, source: { media_type: mime, data } = {} }) =>
      type === "image" && mime && data ? { mime, data } : [],
    );
    const unknown = unknownBlocks(blocks, /^(text|image)$/);
    if (text === "" && images.length === 0) return unknown;
    const marked = this.#markup(text);
    if (marked) return [...marked, ...unknown];
    if (kind !== "human") return [notice(`Claude Code received a message (${kind}).`, text), ...unknown];
    return [{ type: "prompted", text, images, steered: steered || undefined }, ...unknown];
  }

  #markup(text: string): Event[] | undefined {
    const [, tag = ""] = /^<([\w-]+)[ >]/.exec(text) ?? [];
    const inside = (...tags: string[]): string =>
      stripVTControlCharacters(tags.flatMap((name) => tagged(text, name)?.trim() || []).join("\n"));
    if (/^\[Request interrupted by user[^\]]*\]$/.test(text)) return [notice("Stopped.")];
    if (tag.startsWith("command-") && inside("command-name")) {
      const words = `/${inside("command-name").replace(/^\//, "")} ${inside("command-args")}`;
      return [{ type: "prompted", text: words.trim() }];
    }
    if (tag.startsWith("local-command-std")) {
      const output = inside("local-command-stdout", "local-command-stderr");
      return output === "(no content)"
        ? []
        : [{ type: "said", id: String(this.#count), kind: "assistant", text: output }];
    }
    if (tag === "user-memory-input") return [{ type: "prompted", text: `# ${inside(tag)}` }];
    if (tag === "task-notification") {
      const summary = inside("summary") || `A background task has ended: ${inside("status") || "no status"}.`;
      return [notice(summary, inside("result") || undefined)];
    }
    if (tag.startsWith("bash-")) {
      const command = inside("bash-input");
      if (command) this.#shellCall = `shell/${this.#count}`;
      const call = { type: "tool", call: this.#shellCall, name: "Bash", action: "run", byUser: true } as const;
      const status = Number(inside("bash-exit-code")) ? "failed" : "done";
      const hasEnded = /<bash-std(out|err)>/.test(text);
      const result = hasEnded && ({ status, output: inside("bash-stdout", "bash-stderr") } as const);
      return [{ ...call, ...(command && { subject: command, input: JSON.stringify({ command }) }), ...result }];
    }
    return RELAYED.test(text) ? [notice(`Claude Code received a message (${tag}).`, text)] : undefined;
  }
}
