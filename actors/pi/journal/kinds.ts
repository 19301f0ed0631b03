// The kinds of entry and of message that add no row to a transcript. Any other that `itemsOf` does not map gets a plain row.
export const ENTRIES_WITHOUT_ROW: Readonly<Record<string, string>> = {
  session: "It is the file's header.",
  toolResult: "It completes the row of its call.",
  system: "It holds the instructions and tools that Pi gives the model, not a part of the conversation.",
  model_change: "The composer shows the model.",
  thinking_level_change: "The composer shows the thinking level.",
  usage: "It counts towards the thread's cost.",
  session_info: "It names the thread.",
  label: "It is a bookmark in Pi's own tree.",
  context_edit: "The row that it takes out of the model's context says so.",
};
