import { attachedIn, contentOf, isBlank } from "../../machines/client/drafts.ts";
import { isImage, promptContent } from "../../machines/protocol/prompt.ts";
import { parseOrRefuse } from "../../machines/protocol/refusal.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import type { Workbench } from "../workbench.ts";
import { focusComposer } from "./field.ts";
import { type ComposerState, takesText } from "./state.ts";

const HISTORY_LENGTH = 200;
const MAX_REMEMBERED_LENGTH = 5000;

async function answerInText(
  { peer, platform, drafts }: Workbench,
  { id, draft }: ComposerState,
  question: string,
): Promise<void> {
  const { text: answer, attachments } = contentOf(draft);
  await platform.files.upload(attachments);
  await peer.ask(threadAt(id), "answer", { question, answer, attachments });
  if (drafts.of(id).text === draft.text) drafts.change(id, { text: "", attachments: [] });
}

/** Moves the draft into the outbox. Whatever is wrong with it is thrown first, and the draft stays. */
export async function send(workbench: Workbench, given: ComposerState, steer: boolean): Promise<void> {
  const { drafts, outbox, promptHistory } = workbench;
  const { id, question, model } = given;
  const draft = drafts.of(id);
  if (question && takesText(question)) return answerInText(workbench, { ...given, draft }, question.id);
  if (isBlank(draft)) return;

  const image = attachedIn(draft).find(isImage);
  if (image && model?.images === false)
    throw new Error(`${model.name} cannot see images. Remove ${image.name}, or choose another model.`);
  const { fresh } = draft;
  if (fresh && fresh.cwd === undefined) throw new Error("Choose a project for this thread first.");
  const content = parseOrRefuse(promptContent, { ...contentOf(draft), steer: steer || undefined }, "prompt");

  outbox.send({
    type: "add",
    prompt: {
      id: crypto.randomUUID(),
      thread: id,
      at: Date.now(),
      content,
      start: fresh?.cwd === undefined ? undefined : { cwd: fresh.cwd },
    },
  });
  drafts.put(id, undefined);
  const { text } = content;
  if (text.length <= MAX_REMEMBERED_LENGTH)
    promptHistory.set([text, ...promptHistory.current.filter((sent) => sent !== text)].slice(0, HISTORY_LENGTH));
}

/** Returns a queued or refused prompt to the composer. */
export async function takeBack({ peer, drafts, outbox, views }: Workbench, thread: string, id: string): Promise<void> {
  const refused = outbox
    .getSnapshot()
    .context.prompts.find((prompt) => prompt.id === id && prompt.refusal !== undefined);
  const content = refused?.content ?? views.view(thread)?.queue.find((prompt) => prompt.id === id);
  if (!content) return;
  // Into the draft first: should the page close in between, the prompt is there twice rather than not at all.
  const before = drafts.of(thread);
  drafts.restore(thread, content);
  if (refused?.start) drafts.change(thread, { fresh: { at: refused.at, cwd: refused.start.cwd } });
  const restored = drafts.of(thread);
  focusComposer();
  if (refused) return outbox.send({ type: "discard", id });
  try {
    await peer.ask(threadAt(thread), "withdraw", { prompt: id });
  } catch (error) {
    if (drafts.of(thread) === restored) drafts.change(thread, before);
    throw error;
  }
}
