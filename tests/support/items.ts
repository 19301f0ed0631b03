import type { Item, ItemOf, ToolAction } from "../../machines/protocol/transcript.ts";

/** An item whose id, entry and text are all `id`. */
export function said(kind: "user" | "assistant" | "thinking", id: string, fields: object = {}): Item {
  return { kind, id, entry: id, text: id, at: 0, ...fields };
}

export function called(action: ToolAction, id: string, fields: Partial<ItemOf<"tool">> = {}): ItemOf<"tool"> {
  const names = { id, entry: id, call: id, subject: id, name: action };
  return { kind: "tool", ...names, action, at: 0, text: "", input: "{}", status: "done", ...fields };
}
