import { accessFor, DEFAULT_MODE, withChoices } from "../../protocol/prompt.ts";
import type { ThreadView } from "../../protocol/thread.ts";
import { type Outbox, startOf } from "../outbox/outbox.ts";
import type { Drafts } from "./drafts.ts";
import { latestSettings } from "./prompt-settings.ts";

interface Device {
  readonly drafts: Drafts;
  readonly outbox: Outbox;
}

/** Takes a prompt out of the outbox or the host's queue. With `edit`, it returns to the composer with its settings. */
export function takeBack(
  { drafts, outbox }: Device,
  { thread, id, view, edit }: { thread: string; id: string; view?: ThreadView; edit: boolean },
): void {
  outbox.refresh();
  const local = outbox.current.all.find((item) => item.id === id);
  const content = local?.content ?? view?.queue.find((prompt) => prompt.id === id);
  if (!content || local?.cancelled) throw new Error("That prompt is no longer in the queue.");
  // The draft is written first, so that a page that closes in between duplicates the prompt instead of losing it.
  if (edit) drafts.restore(thread, content);
  const isLastOfNewThread =
    local?.start &&
    !startOf(
      outbox.current.all.filter((item) => item !== local),
      thread,
    );
  if (local?.start && isLastOfNewThread && (edit || drafts.isOnScreen(thread))) {
    const { runtime, ...place } = local.start;
    drafts.unsent(thread, { fresh: { ...place, at: local.at, isFolderChosen: true }, runtime });
  }
  outbox.send(local ? { type: "discard", id } : { type: "withdraw", prompt: { id, thread, content } });
  if (!edit) return;

  const draft = drafts.of(thread);
  const outgoing = outbox.current.all.filter((item) => item.thread === thread);
  const shown = latestSettings({ ...view, outgoing, draft });
  const { model, thinking, mode } = withChoices(content, draft);
  const access = accessFor(content, shown.access ?? "default");
  drafts.change(thread, {
    model: model === shown.model ? draft.model : model,
    thinking: thinking === shown.thinking ? draft.thinking : thinking,
    mode: mode === DEFAULT_MODE && (shown.mode ?? DEFAULT_MODE) === DEFAULT_MODE ? draft.mode : mode,
    blocked: content.blocked ?? draft.blocked,
    access: content.access ?? (access === (shown.access ?? "default") ? draft.access : access),
  });
}
