// `tau answer`: answers a thread's open approval or question from a script or another terminal.
import { readOnce } from "../../machines/client/link/watching.ts";
import type { Peer } from "../../machines/protocol/actor.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { answerFor, type RuleScope } from "./answers.ts";
import { oneLine, tell } from "./output.ts";

export interface AnswerOptions {
  readonly for?: RuleScope;
  readonly question?: string;
}

export async function answerThread(peer: Peer, id: string, text: string, options: AnswerOptions): Promise<void> {
  const { questions } = await readOnce(peer, threadAt(id));
  const question = questions.find((open) => open.id === (options.question ?? open.id));
  if (!question)
    throw new Refusal(
      "failed",
      options.question === undefined
        ? "The thread is not waiting for an answer."
        : "That question has been answered or withdrawn.",
    );
  await peer.ask(threadAt(id), "answer", { question: question.id, answer: answerFor(question, text, options.for) });
  tell(oneLine(`Answered: ${question.title}`));
}
