import { type Draft, isBlank } from "../../machines/client/composer/drafts.ts";
import { firstState } from "../../machines/client/link/watching.ts";
import { choicesOf } from "../../machines/protocol/prompt.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { lastMessageOf } from "../composer/editing.ts";
import { focusComposer } from "../composer/field.ts";
import { toast } from "../primitives/toasts.tsx";
import type { Workbench } from "../workbench.ts";
import { promptExtras, type PromptExtras, restoreChoices } from "./prompt-extras.ts";

/** Continues from a message. At a prompt, the conversation goes back to before it and the prompt returns to the composer. */
export async function goTo(workbench: Workbench, thread: string, entry: string): Promise<void> {
  const { peer, drafts, views, route } = workbench;
  const { text, position, earlier, attachments, ...ran } = await workbench.asOneCommand(async () => {
    const loading = firstState(views.of(thread));
    const [extras] = await Promise.all([promptExtras(workbench, thread, entry), loading]);
    const left = await peer.ask(threadAt(thread), "position", { entry });
    const { editing } = drafts.of(thread);
    const isOpen = editing?.after === lastMessageOf(views.view(thread));
    const moved = await peer.ask(threadAt(thread), "go-to", { entry });
    return { ...extras, ...moved, position: left, earlier: isOpen ? editing : undefined };
  });
  if (text === undefined) drafts.change(thread, { editing: undefined });
  else {
    // The prompt of an earlier edit is replaced, unless the user has changed it.
    if (earlier && earlier.offered === drafts.of(thread).text)
      drafts.change(thread, { text: earlier.text, attachments: earlier.attachments, ...choicesOf(earlier) });
    const before = drafts.of(thread);
    const back = earlier ?? { position, text: before.text, attachments: before.attachments, ...choicesOf(before) };
    const isUntouched = before.text === back.text;
    drafts.restore(thread, { text, attachments });
    const offered = isUntouched ? drafts.of(thread).text : undefined;
    drafts.change(thread, { editing: { ...back, entry, offered, after: lastMessageOf(views.view(thread)) } });
  }
  if (route.current.id === thread) focusComposer();
  await restoreChoices(workbench, thread, ran);
}

/** Goes back to an edit that was cancelled. The rewritten text returns even if the conversation cannot be moved. */
async function resumeEdit(
  workbench: Workbench,
  thread: string,
  { text, attachments, editing, ...chosen }: Draft,
): Promise<void> {
  const { drafts } = workbench;
  const since = drafts.of(thread);
  try {
    if (editing?.entry !== undefined) await goTo(workbench, thread, editing.entry);
  } finally {
    const isKept = !isBlank(since) && since.text !== editing?.text;
    const others = since.attachments.filter(({ name }) => !attachments.some((own) => own.name === name));
    const joined = isKept ? `${since.text}\n\n${text}` : text;
    drafts.change(thread, { text: joined, attachments: [...others, ...attachments], ...choicesOf(chosen) });
  }
}

/** Brings back the turns that "Edit from here" hid, and the draft and settings that the composer had before it. */
export async function cancelEdit(
  workbench: Workbench,
  thread: string,
  editing: NonNullable<Draft["editing"]>,
): Promise<void> {
  const { peer, drafts, route } = workbench;
  const { position, text, attachments, offered } = editing;
  await peer.ask(threadAt(thread), "go-forward", { position });
  const rewritten = { ...drafts.of(thread), editing };
  drafts.change(thread, { text, attachments, ...choicesOf(editing), editing: undefined });
  if (route.current.id === thread) focusComposer();
  if (!isBlank(rewritten) && rewritten.text !== offered)
    toast("The edit was discarded.", {
      action: { label: "Undo", run: () => resumeEdit(workbench, thread, rewritten) },
    });
}

/** Like `goTo`, in a new thread. Without `entry`, it is a copy of the whole. */
export async function forkThread(workbench: Workbench, thread: string, entry?: string): Promise<void> {
  const { peer, drafts, views, route } = workbench;
  const [into, shown] = [crypto.randomUUID(), route.current.id];
  const { text, attachments, ...ran } = await workbench.asOneCommand(async () => {
    const extras: PromptExtras = entry === undefined ? {} : await promptExtras(workbench, thread, entry);
    return { ...extras, ...(await peer.ask(threadAt(thread), "fork", { into, entry })) };
  });
  if (text !== undefined) {
    drafts.restore(into, { text, attachments });
    drafts.change(into, choicesOf(ran));
  }
  const open = (): void => {
    workbench.navigation.openThread(into);
    focusComposer();
  };
  if (route.current.id === shown) open();
  else toast("The thread has been copied.", { action: { label: "Open", run: open } });
  // What is offered depends on the thread's runtime.
  await firstState(views.of(into));
  await restoreChoices(workbench, into, ran);
}
