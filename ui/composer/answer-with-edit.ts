import { chipFor } from "../../machines/client/chips.ts";
import { contentOf } from "../../machines/client/drafts.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import type { Workbench } from "../workbench.ts";
import { attaching } from "./attachments.ts";

/** Answers with an editor card's text. The files in the composer go along, and its words and context stay. */
export async function answerWithEdit(
  { peer, platform, drafts }: Workbench,
  id: string,
  question: string,
  answer: string,
): Promise<void> {
  if (attaching.has(id) && !(await attaching.get(id))) return;
  const { attachments = [] } = contentOf(drafts.of(id));
  await platform.files.upload(attachments);
  await peer.ask(threadAt(id), "answer", { question, answer, attachments });
  const text = attachments.reduce((left, { name }) => left.replaceAll(chipFor(name), ""), drafts.of(id).text);
  drafts.change(id, { text: text.trim(), edited: undefined });
}
