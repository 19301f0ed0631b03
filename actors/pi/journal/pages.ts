import * as z from "zod/mini";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import type { Item, ItemPatch } from "../../../machines/protocol/transcript.ts";
import { counted } from "../../../machines/words.ts";
import { fillsPage, fitted, weightOf } from "../../host/paging.ts";
import type { JournalPage } from "../../host/runtime.ts";
import { branchBackward, CUSTOM, type Entry, textOrEmpty } from "./entries.ts";
import { itemsOf, resultOf, timeOf } from "./items.ts";

const cursorSchema = z.object({
  end: z.int().check(z.minimum(0)),
  parent: z.optional(z.string()),
  /** Older entries that a newer one has taken out of the model's context. */
  forgotten: z.array(z.string()),
});
type Cursor = z.infer<typeof cursorSchema>;

export function parseCursor(text: string): Cursor {
  return Refusal.unlessValid(cursorSchema, JSON.parse(text), "history cursor");
}

export function choiceIn(entry: Entry): { model?: string; thinking?: string } {
  const { provider, model = entry.modelId, thinkingLevel } = { ...entry, ...entry.message };
  return {
    model: typeof provider === "string" && typeof model === "string" ? `${provider}/${model}` : undefined,
    thinking: textOrEmpty(thinkingLevel) || undefined,
  };
}

function branchNotice(after: Entry, messages: number): Item {
  const text = `The session branched here. The model does not see the other branch (${counted(messages, "message")}). You can open it from the thread's tree.`;
  return { kind: "notice", id: `${after.id}.branch`, entry: after.id, at: timeOf(after), level: "warning", text };
}

/** Reads the items before a cursor, on the branch that it names. */
export function readPage(path: string, cursor: Cursor, long = false): JournalPage {
  const newestFirst: Item[] = [];
  const results = new Map<string, ItemPatch>();
  const forgotten = new Set(cursor.forgotten);
  let characters = 0;
  let older: string | null = null;
  let model: string | undefined;
  let thinking: string | undefined;

  let child: Entry | undefined;
  for (const { entry, line, passedOver } of branchBackward(path, cursor.end, cursor.parent)) {
    // Two simultaneous writers branch a session by accident.
    const meant = child?.customType === CUSTOM.position || child?.type === "branch_summary";
    if (passedOver > 0 && !meant) newestFirst.push(branchNotice(entry, passedOver));
    child = entry;
    const choice = choiceIn(entry);
    model ??= choice.model;
    thinking ??= choice.thinking;
    if (entry.type === "context_edit" && entry.replacement === null) forgotten.add(textOrEmpty(entry.targetId));
    if (entry.message?.role === "toolResult") results.set(textOrEmpty(entry.message.toolCallId), resultOf(entry));

    const isForgotten = forgotten.delete(entry.id);
    for (const item of itemsOf(entry).toReversed()) {
      const result = item.kind === "tool" ? results.get(item.call) : undefined;
      const whole = { ...item, ...result, ...(isForgotten && { forgotten: true }) };
      newestFirst.push(whole);
      characters += weightOf(whole);
    }
    const role = entry.message?.role;
    if (role === "assistant" || role === "user") results.clear();

    const enough = fillsPage({ items: newestFirst.length, characters, atPrompt: role === "user", long });
    if (enough && results.size === 0 && entry.parentId !== null) {
      const parent = typeof entry.parentId === "string" ? entry.parentId : undefined;
      older = JSON.stringify({ end: line.start, parent, forgotten: [...forgotten] } satisfies Cursor);
      break;
    }
  }
  return { items: fitted(newestFirst.toReversed()), older, mark: cursor.end, model, thinking };
}
