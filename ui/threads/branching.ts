import type { Attachment } from "../../machines/protocol/prompt.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { keepFile } from "../composer/attachments.ts";
import { lastMessageOf } from "../composer/editing.ts";
import { focusComposer } from "../composer/field.ts";
import { requireLink } from "../link.ts";
import { fetchImage } from "../transcript/blob-image.tsx";
import type { Workbench } from "../workbench.ts";
import { openThread } from "./navigation.ts";

/** A prompt's images, as attachments again. Their names are the labels that their chips left in the text. */
async function imagesOf(workbench: Workbench, thread: string, entry: string): Promise<Attachment[]> {
  const prompt = await workbench.peer.ask(threadAt(thread), "prompt-at", { entry });
  const labels = [...(prompt?.text ?? "").matchAll(/\[([^\]\n]{1,200}\.(?:png|jpe?g|gif|webp))\]/gi)];
  const kept = (prompt?.images ?? []).map(async (image, index) =>
    keepFile(workbench, labels[index]?.[1] ?? `Image ${index + 1}`, await fetchImage(workbench.peer, thread, image)),
  );
  return Promise.all(kept);
}

/** Continues from a message. At a prompt, the conversation goes back to before it and the prompt returns to the composer. */
export async function goTo(workbench: Workbench, thread: string, entry: string): Promise<void> {
  const { peer, drafts, views } = workbench;
  requireLink(workbench, "the conversation cannot be moved from here");
  const attachments = await imagesOf(workbench, thread, entry);
  const position = await peer.ask(threadAt(thread), "position", { entry });
  const { text } = await peer.ask(threadAt(thread), "go-to", { entry });
  const before = drafts.of(thread);
  const back = before.editing ?? { position, text: before.text, attachments: before.attachments };
  drafts.change(thread, {
    editing: text === undefined ? undefined : { ...back, after: lastMessageOf(views.view(thread)) },
  });
  if (text !== undefined) drafts.restore(thread, { text, attachments });
  focusComposer();
}

/** The same in a new thread. Without `entry`, it is a copy of the whole. */
export async function forkThread(workbench: Workbench, thread: string, entry?: string): Promise<void> {
  requireLink(workbench, "the thread cannot be copied from here");
  const into = crypto.randomUUID();
  const attachments = entry === undefined ? [] : await imagesOf(workbench, thread, entry);
  const { text } = await workbench.peer.ask(threadAt(thread), "fork", { into, entry });
  if (text !== undefined) workbench.drafts.restore(into, { text, attachments });
  openThread(workbench, into);
  focusComposer();
}
