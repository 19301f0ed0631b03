// Pi's entries as Tau's items. The host reads files with this and the worker streams with it, so both show the same.
import { readableError } from "../../../machines/host/provider-errors.ts";
import { unknownEvent, unknownRow } from "../../../machines/host/unknown-events.ts";
import {
  clip,
  CONTINUED,
  diffFields,
  MAX_INPUT_LENGTH,
  MAX_SUBJECT_LENGTH,
  MAX_TEXT_LENGTH,
  type Item,
  type ItemOf,
  type ItemPatch,
  tailOf,
} from "../../../machines/protocol/transcript.ts";
import { actionOf } from "./actions.ts";
import {
  type Block,
  blocksOf,
  CUSTOM,
  type Entry,
  type PiMessage,
  PROMPT_FIELD,
  textOf,
  textOrEmpty,
} from "./entries.ts";
import { ENTRIES_WITHOUT_ROW } from "./kinds.ts";

type Common = Pick<Item, "id" | "entry" | "at">;

function toolItem(common: Common, call: Block): ItemOf<"tool"> {
  const name = textOrEmpty(call.name);
  const input = (call.arguments ?? {}) as Record<string, unknown>;
  const subject =
    [input.command, input.pattern, input.path, ...Object.values(input)].find((value) => typeof value === "string") ??
    "";
  return {
    kind: "tool",
    ...common,
    call: textOrEmpty(call.id),
    name,
    action: actionOf(name),
    subject: clip(subject, MAX_SUBJECT_LENGTH),
    input: clip(JSON.stringify(input), MAX_INPUT_LENGTH),
    text: "",
    status: "unfinished",
  };
}

export function timeOf(entry: Entry): number {
  return Date.parse(textOrEmpty(entry.timestamp)) || 0;
}

/** An image is named by its place in its entry. */
function imagesOf({ id, message }: Entry): string[] | undefined {
  const names = blocksOf(message?.content).flatMap((block, index) => (block.type === "image" ? `${index}:${id}` : []));
  return names.length > 0 ? names : undefined;
}

/** How Pi ends the result of a call that was stopped, in a session that the `pi` command wrote. */
const ABORTED = /(^|\n)(Command|Operation) aborted$/;

export function resultOf(entry: Entry): ItemPatch {
  const { content, isError, details } = entry.message ?? {};
  return {
    clipped: false,
    ...tailOf(textOf(content)),
    status: isError ? "failed" : "done",
    blocked: entry.tauBlocked === true || undefined,
    stopped: (isError && (entry.tauStopped === true || ABORTED.test(textOf(content).slice(-20)))) || undefined,
    endedAt: timeOf(entry),
    ...diffFields(textOrEmpty(details?.diff)),
    images: imagesOf(entry),
  };
}

/** Pi stores a skill's whole text in the prompt. The user typed only its name. */
export function promptText(message: PiMessage): string {
  const text = textOf(message.content);
  const [, skill, rest] = /^<skill name="([^"]+)" location="[^"]*">\n.*?\n<\/skill>(?:\n\n(.+))?$/s.exec(text) ?? [];
  return skill ? `/skill:${skill} ${rest ?? ""}`.trim() : text;
}

function assistantItems(message: PiMessage, commonAt: (part: number | string) => Common): Item[] {
  const blocks = blocksOf(message.content);
  const texts = blocks.map((block) => textOrEmpty(block.type === "thinking" ? block.thinking : block.text));
  // The limit is the whole reply's, since a page cannot end inside an entry.
  const isTooLong = texts.reduce((sum, { length }) => sum + length, 0) > MAX_TEXT_LENGTH;
  const share = isTooLong ? Math.floor(MAX_TEXT_LENGTH / texts.filter(Boolean).length) : MAX_TEXT_LENGTH;
  const items = blocks.flatMap((block, index): Item[] => {
    if (block.type === "toolCall")
      return [{ ...toolItem(commonAt(index), block), ...(message.stopReason === "aborted" && { stopped: true }) }];
    if (typeof block.type === "string" && block.type !== "text" && block.type !== "thinking")
      return [{ ...commonAt(index), ...unknownRow(unknownEvent(block.type, block)) }];
    const text = clip(texts[index] ?? "", share);
    return text ? [{ kind: block.type === "thinking" ? "thinking" : "assistant", ...commonAt(index), text }] : [];
  });
  const ending = { kind: "notice", ...commonAt("end") } as const;
  if (message.stopReason === "length")
    return [...items, { ...ending, level: "warning", text: "The reply hit the model's output limit." }];
  if (message.stopReason !== "error" && message.stopReason !== "aborted") return items;

  // Pi keeps an unfinished reply in the file and leaves it out of every later request.
  const forgotten = items.map((item) => ({ ...item, forgotten: true }));
  if (message.stopReason === "aborted") return [...forgotten, { ...ending, level: "info", text: "Stopped." }];
  return [...forgotten, { ...ending, level: "error", ...readableError(errorOf(message)) }];
}

export function errorOf(message: PiMessage): string {
  return clip(textOrEmpty(message.errorMessage), MAX_INPUT_LENGTH) || "The provider reported an error.";
}

/** The items that an entry adds. A tool's result adds none: `resultOf` completes its call. An item's id starts with `key`. */
export function itemsOf(entry: Entry, key: string = entry.id): Item[] {
  const commonAt = (part: number | string): Common => ({ id: `${key}.${part}`, entry: entry.id, at: timeOf(entry) });
  const common = commonAt(0);
  const prompt = textOrEmpty(entry[PROMPT_FIELD]) || undefined;
  const notice = (text: string, detail?: string): Item[] => [
    {
      kind: "notice",
      ...common,
      level: "info",
      text: clip(text, MAX_INPUT_LENGTH),
      detail: detail && clip(detail, MAX_TEXT_LENGTH),
      prompt,
    },
  ];
  const message = entry.message ?? {};
  const steered = entry.tauSteered === true || undefined;
  const kind = entry.type === "message" ? textOrEmpty(message.role) : entry.type;

  switch (kind) {
    case "user":
      return [
        {
          kind: "user",
          ...common,
          text: clip(promptText(message), MAX_TEXT_LENGTH),
          prompt,
          steered,
          images: imagesOf(entry),
        },
      ];
    case "assistant":
      return assistantItems(message, commonAt);
    case "bashExecution": {
      const call = toolItem(common, { id: entry.id, name: "bash", arguments: { command: message.command } });
      return [
        {
          ...call,
          byUser: true,
          ...tailOf(textOrEmpty(message.output)),
          status: message.exitCode === 0 ? "done" : "failed",
          ...(message.cancelled === true && { stopped: true }),
        },
      ];
    }
    case "compaction":
    case "compactionSummary":
      return notice(
        "The conversation was compacted. The model now sees a summary of its earlier part.",
        textOrEmpty(entry.summary ?? message.summary),
      );
    case "branch_summary":
    case "branchSummary":
      return notice(
        "The model was given a summary of the previous branch.",
        textOrEmpty(entry.summary ?? message.summary),
      );
    case "custom_message":
      if (entry.customType === CUSTOM.continuation) return notice(CONTINUED);
      return entry.display ? notice(textOf(entry.content)) : [];
    case "custom":
    case "hookMessage": {
      const text = clip(textOrEmpty(entry.data?.text), MAX_TEXT_LENGTH);
      if (entry.customType === CUSTOM.command) return [{ kind: "user", ...common, text, prompt, steered }];
      if (entry.customType === CUSTOM.notice) return [{ kind: "notice", ...common, level: "warning", text }];
      return message.display ? notice(textOf(message.content)) : [];
    }
    default:
      return Object.hasOwn(ENTRIES_WITHOUT_ROW, kind) ? [] : [{ ...common, ...unknownRow(unknownEvent(kind, entry)) }];
  }
}
