import { chipFor } from "../../machines/client/composer/chips.ts";
import { contentOf, isBlank } from "../../machines/client/composer/drafts.ts";
import type { OutboxItem } from "../../machines/client/outbox/outbox.ts";
import { type Question, textOfAnswer } from "../../machines/protocol/question.ts";
import type { Workbench } from "../workbench.ts";
import { attaching } from "./attachments.ts";
import { sendAnswer } from "./sending.ts";

/** Answers with a text from the card. Files that were added to the composer for this answer go along. */
export async function answerWithEdit(workbench: Workbench, id: string, question: string, value: string): Promise<void> {
  const { drafts } = workbench;
  if (attaching.has(id) && !(await attaching.get(id))) return;
  const { draft, isForQuestion } = workbench.composers.of(id);
  const { attachments = [] } = isForQuestion ? contentOf(draft) : {};
  const inCard = (draft.edited?.question === question && draft.edited.files) || [];
  // In the card's field, a file stays attached for as long as its label is there.
  const files = [
    ...inCard.filter(({ name }) => value.includes(`[${name}]`) || draft.edited?.typed === undefined),
    ...attachments,
  ];
  sendAnswer(workbench, id, { question, value, typed: true }, { text: value, attachments: files });
  if (attachments.length === 0) return;
  const text = attachments.reduce((left, { name }) => left.replaceAll(chipFor(name), ""), drafts.of(id).text);
  drafts.change(id, { text: text.trim() });
}

/** Withdraws an answer. Typed text and its files return to the composer if that is empty, and otherwise to the card. */
export function takeAnswerBack(
  { drafts, outbox }: Workbench,
  item: OutboxItem,
  { id: question, kind }: Question,
): void {
  const { id, thread, answer, content } = item;
  if (answer?.typed) {
    const [text, files] = [textOfAnswer(answer.value), content.attachments];
    const { edited } = drafts.of(thread);
    const typedSince = edited?.question === question ? edited.typed : undefined;
    if (kind === "editor")
      drafts.change(thread, { edited: { text, ...(edited?.question === question && edited), question, files } });
    else if (isBlank(drafts.of(thread)) && !typedSince) {
      drafts.restore(thread, { text, attachments: files });
      drafts.change(thread, { answerTo: question });
    } else
      drafts.change(thread, {
        edited: { question, text: "", typed: [text, typedSince].filter(Boolean).join(" "), files },
      });
  } else if (typeof answer?.value === "object" && answer.value !== null)
    drafts.change(thread, { edited: { question, text: "", typed: textOfAnswer(answer.value) } });
  outbox.send({ type: "discard", id });
}
