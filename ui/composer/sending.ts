import { chipsIn } from "../../machines/client/chips.ts";
import { attachedIn, contentOf, isBlank } from "../../machines/client/drafts.ts";
import { isImage, promptContent } from "../../machines/protocol/prompt.ts";
import type { Question } from "../../machines/protocol/question.ts";
import { parseOrRefuse } from "../../machines/protocol/refusal.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { composerGates } from "../slots.ts";
import type { Workbench } from "../workbench.ts";
import { attaching } from "./attachments.ts";
import { runsAtOnce } from "./commands.ts";
import { focusComposer } from "./field.ts";
import { remember } from "./history.ts";
import { type ComposerState, takesText } from "./state.ts";

async function answerInText(
  { peer, platform, drafts }: Workbench,
  { id, draft }: ComposerState,
  { id: question, multiple }: Question,
): Promise<void> {
  const { text, attachments } = contentOf(draft);
  const ticked = multiple && draft.edited?.question === question ? draft.edited.text : "";
  const answer = [ticked, text].filter(Boolean).join("\n");
  await platform.files.upload(attachments);
  await peer.ask(threadAt(id), "answer", { question, answer, attachments });
  if (drafts.of(id).text === draft.text) drafts.change(id, { text: "", attachments: [], edited: undefined });
}

/** Moves the draft into the outbox. Whatever is wrong with it is thrown first, and the draft stays. */
export async function send(workbench: Workbench, given: ComposerState, wantsToSteer: boolean): Promise<void> {
  const { peer, drafts, outbox } = workbench;
  const { id, info, question, model } = given;
  // A file that was added before the send belongs to this prompt, even if it is still being scaled.
  if (attaching.has(id) && !(await attaching.get(id))) return;
  const draft = drafts.of(id);
  // An empty answer would throw away the text that an editor's card holds.
  if (isBlank(draft) && question?.kind !== "input" && !(question?.multiple && question.freeText)) return;
  // Copied from another draft, or from one that has been sent, a chip is only its label.
  const hollow = chipsIn(draft.text).find(({ name }) => !draft.attachments.some((held) => held.name === name));
  if (hollow) throw new Error(`${hollow.name} is not attached to this draft. Remove its chip, or add it again.`);
  if (question && takesText(question)) return answerInText(workbench, { ...given, draft }, question);

  const unchecked = contentOf(draft);
  const [first] = attachedIn(draft);
  if (unchecked.shell && first) throw new Error(`A shell command takes no attachments. Remove ${first.name}.`);
  const image = attachedIn(draft).find(isImage);
  if (image && model?.images === false)
    throw new Error(`${model.name} cannot see images. Remove ${image.name}, or choose another model.`);
  const { fresh } = draft;
  if (fresh && fresh.cwd === undefined) throw new Error("Choose a project for this thread first.");
  const steer =
    info?.phase !== undefined &&
    (wantsToSteer || (unchecked.text.startsWith("/") && (await runsAtOnce(peer, info, unchecked.text))));
  for (const gate of workbench.registry.read(composerGates)) if (!(await gate(workbench, { ...given, draft }))) return;
  // Sent or edited meanwhile.
  if (drafts.of(id).text !== draft.text) return;
  const content = parseOrRefuse(promptContent, { ...unchecked, steer: steer || undefined }, "prompt");

  const prompt = crypto.randomUUID();
  // The device's storage may have no room for a long text twice.
  drafts.change(id, { text: "", attachments: [] });
  outbox.send({
    type: "add",
    prompt: {
      id: prompt,
      thread: id,
      at: Date.now(),
      content,
      start:
        fresh?.cwd === undefined
          ? undefined
          : {
              cwd: fresh.cwd,
              ownFolder: fresh.ownFolder,
              // Before the host has said what its default is, it picks that itself.
              runtime: workbench.host.current.status === "ready" ? given.runtime : draft.runtime,
            },
    },
  });
  drafts.put(id, undefined);
  remember(workbench, prompt, content.text);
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
  if (refused?.start)
    drafts.change(thread, {
      fresh: { at: refused.at, cwd: refused.start.cwd, ownFolder: refused.start.ownFolder },
      runtime: refused.start.runtime,
      access: content.access,
    });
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
