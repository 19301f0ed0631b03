import { chipFor } from "../../machines/client/chips.ts";
import { contentOf } from "../../machines/client/drafts.ts";
import type { Workbench } from "../workbench.ts";
import { attaching } from "./attachments.ts";
import { sendAnswer } from "./sending.ts";
import { composerOf } from "./state.ts";

/** Answers with a text from the card. Files that were added to the composer for this answer go along. */
export async function answerWithEdit(workbench: Workbench, id: string, question: string, value: string): Promise<void> {
  const { drafts } = workbench;
  if (attaching.has(id) && !(await attaching.get(id))) return;
  const { attachments = [] } = composerOf(workbench, id).answering ? contentOf(drafts.of(id)) : {};
  sendAnswer(workbench, id, { question, value, typed: true }, { text: value, attachments });
  if (attachments.length === 0) return;
  const text = attachments.reduce((left, { name }) => left.replaceAll(chipFor(name), ""), drafts.of(id).text);
  drafts.change(id, { text: text.trim() });
}
