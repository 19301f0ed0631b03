import type { ThreadView } from "../../machines/protocol/thread.ts";

/** An edit can be cancelled for as long as this stays the same. It is empty for a thread without messages. */
export function lastMessageOf(view: ThreadView | undefined): string | undefined {
  return view && (view.items.findLast(({ kind }) => kind === "user" || kind === "assistant")?.entry ?? "");
}
