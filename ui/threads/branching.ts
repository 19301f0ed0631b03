import type { Attachment } from "../../machines/protocol/prompt.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { keepFile } from "../composer/attachments.ts";
import { focusComposer } from "../composer/field.ts";
import { fetchImage } from "../transcript/blob-image.tsx";
import type { Workbench } from "../workbench.ts";
import { openThread } from "./navigation.ts";

/** A prompt's images, as attachments again. Their names are the labels that their chips left in the text. */
function imagesOf(workbench: Workbench, thread: string, entry: string | undefined): Promise<Attachment[]> {
  const prompt = workbench.views.view(thread)?.items.find((item) => item.entry === entry && item.kind === "user");
  const labels = [...(prompt?.text ?? "").matchAll(/\[([^\]\n]{1,200}\.(?:png|jpe?g|gif|webp))\]/gi)];
  const kept = (prompt?.images ?? []).map(async (image, index) =>
    keepFile(workbench, labels[index]?.[1] ?? `Image ${index + 1}`, await fetchImage(workbench.peer, thread, image)),
  );
  return Promise.all(kept);
}

/** Continues from a message. At a prompt, the conversation goes back to before it and the prompt returns to the composer. */
export async function goTo(workbench: Workbench, thread: string, entry: string): Promise<void> {
  const attachments = await imagesOf(workbench, thread, entry);
  const { text } = await workbench.peer.ask(threadAt(thread), "go-to", { entry });
  if (text !== undefined) workbench.drafts.restore(thread, { text, attachments });
  focusComposer();
}

/** The same in a new thread. Without `entry`, it is a copy of the whole. */
export async function forkThread(workbench: Workbench, thread: string, entry?: string): Promise<void> {
  const into = crypto.randomUUID();
  const attachments = entry === undefined ? [] : await imagesOf(workbench, thread, entry);
  const { text } = await workbench.peer.ask(threadAt(thread), "fork", { into, entry });
  if (text !== undefined) workbench.drafts.restore(into, { text, attachments });
  openThread(workbench, into);
  focusComposer();
}
