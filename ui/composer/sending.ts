import { chipsIn } from "../../machines/client/composer/chips.ts";
import { attachedIn, contentOf, type Draft, isBlank } from "../../machines/client/composer/drafts.ts";
import { takeBack } from "../../machines/client/composer/take-back.ts";
import { type Outgoing, startOf } from "../../machines/client/outbox/outbox.ts";
import { isImage, type PromptContent, promptContent, titleOf } from "../../machines/protocol/prompt.ts";
import type { Question } from "../../machines/protocol/question.ts";
import { parseOrRefuse } from "../../machines/protocol/refusal.ts";
import { composerGates } from "../slots.ts";
import type { Workbench } from "../workbench.ts";
import { attaching } from "./attachments.ts";
import { runsAtOnce } from "./commands.ts";
import { focusComposer } from "./field.ts";
import { remember } from "./history.ts";
import { moveToNewDraft } from "./move-to-new-draft.ts";
import { composerOf, type ComposerState } from "./state.ts";

/** Puts an answer into the outbox, in place of an earlier one to the same question. */
export function sendAnswer(
  { outbox, drafts }: Workbench,
  thread: string,
  answer: NonNullable<Outgoing["answer"]>,
  { text, attachments }: Pick<PromptContent, "text" | "attachments">,
): void {
  const content = { text: titleOf(text) || "(empty)", attachments };
  outbox.send({ type: "add", prompt: { id: crypto.randomUUID(), thread, at: Date.now(), content, answer } });
  drafts.change(thread, { edited: undefined });
}

function answerInText(workbench: Workbench, id: string, draft: Draft, { id: question, multiple }: Question): void {
  const { text, attachments } = contentOf(draft);
  const ticked = multiple && draft.edited?.question === question ? draft.edited.text : "";
  const value = [ticked, text].filter(Boolean).join("\n");
  workbench.drafts.change(id, { text: "", attachments: [], answerTo: undefined });
  sendAnswer(workbench, id, { question, value, typed: true }, { text: value, attachments });
}

function startFor({ host, outbox }: Workbench, { id, draft, runtime }: ComposerState): Outgoing["start"] {
  const { cwd, ownFolder } = draft.fresh ?? {};
  if (cwd === undefined) return startOf(outbox.current.prompts, id);
  // If the host's default is not known yet, the choice is left to the host.
  return { cwd, ownFolder, runtime: host.current.status === "ready" ? runtime : draft.runtime };
}

/** Sends a prompt that was not typed, with the settings that the thread's composer shows unless it names others. */
export function sendPrompt(workbench: Workbench, thread: string, given: PromptContent): string {
  const composer = composerOf(workbench, thread);
  const content = { ...composer.settings, ...given };
  const prompt = { id: crypto.randomUUID(), thread, at: Date.now(), content, start: startFor(workbench, composer) };
  workbench.outbox.send({ type: "add", prompt });
  // The choices were sent with the prompt, and the composer now reads them from there.
  workbench.drafts.change(thread, { model: undefined, thinking: undefined, mode: undefined, access: undefined });
  return prompt.id;
}

/** Moves the draft into the outbox. Whatever is wrong with it is thrown first, and the draft stays. */
export async function send(workbench: Workbench, given: ComposerState, wantsToSteer: boolean): Promise<void> {
  const { drafts } = workbench;
  const { id, info, question, model, answering } = given;
  // A file that was added before the send belongs to this prompt, even if it is still being scaled.
  if (attaching.has(id) && !(await attaching.get(id))) return;
  const draft = drafts.of(id);
  // An empty answer would throw away the text that an editor's card holds.
  const mayBeEmpty = answering && (question?.kind === "input" || question?.multiple);
  if (isBlank(draft) && !mayBeEmpty) return;
  // A chip that was copied from another draft, or from a sent one, has no attachment behind it.
  const orphan = chipsIn(draft.text).find(({ name }) => !draft.attachments.some((held) => held.name === name));
  if (orphan) throw new Error(`${orphan.name} is not attached to this draft. Remove its chip, or add it again.`);
  if (question && answering) return answerInText(workbench, id, draft, question);

  const { text, attachments, shell } = contentOf(draft);
  const [first] = attachedIn(draft);
  if (shell && first) throw new Error(`A shell command takes no attachments. Remove ${first.name}.`);
  const image = attachedIn(draft).find(isImage);
  if (image && model?.images === false)
    throw new Error(`${model.name} cannot see images. Remove ${image.name}, or choose another model.`);
  if (draft.fresh && draft.fresh.cwd === undefined) throw new Error("Choose a project for this thread first.");
  const steer =
    info?.phase !== undefined &&
    info.capabilities.steer &&
    (wantsToSteer || (text.startsWith("/") && (await runsAtOnce(workbench, info, text))));
  for (const gate of workbench.registry.read(composerGates)) if (!(await gate(workbench, { ...given, draft }))) return;
  // The draft was sent or edited in the meantime.
  if (drafts.of(id).text !== draft.text) return;
  const content = parseOrRefuse(promptContent, { text, attachments, shell, steer: steer || undefined }, "prompt");

  // The device's storage may have no room for a long text twice.
  drafts.change(id, { text: "", attachments: [] });
  const prompt = sendPrompt(workbench, id, content);
  drafts.sent(id);
  remember(workbench, prompt, content.text);
}

/** Returns a prompt that is queued, or still on this device, to the composer. */
export function returnToComposer(workbench: Workbench, thread: string, id: string): void {
  const item = workbench.outbox.current.here.find((unsent) => unsent.id === id);
  if (item && !item.start && workbench.views.isGone(thread)) return moveToNewDraft(workbench, item);
  takeBack(workbench, { thread, id, view: workbench.views.view(thread), edit: true });
  focusComposer();
}
