import { createInterface } from "node:readline/promises";
import type { Answer, Question } from "../../machines/protocol/question.ts";
import { answerFor } from "./answers.ts";
import { oneLine, tell } from "./output.ts";

/** At a prompt, a first letter is enough, and Enter alone denies. An answer that does not fit is asked for again. */
function readConfirmation(question: Question, typed: string): Answer | undefined {
  const scope = /^t(hread)?$/i.test(typed) ? "thread" : /^p(roject)?$/i.test(typed) ? "project" : undefined;
  try {
    return answerFor(question, scope ? "yes" : typed.replace(/^y$/i, "yes").replace(/^(n\b|$)/i, "no"), scope);
  } catch {
    return undefined;
  }
}

function read(question: Question, typed: string): Answer | undefined {
  const { kind, options = [], text, multiple, freeText } = question;
  if (kind === "confirm") return readConfirmation(question, typed);
  if (kind === "select") {
    if (typed === "") return null;
    const numbers = (multiple ? typed.split(/[\s,]+/) : [typed]).map((number) => Number(number) - 1);
    if (numbers.every((at) => options[at] !== undefined))
      return options.filter((_, at) => numbers.includes(at)).join("\n");
    return freeText ? typed : undefined;
  }
  return typed === "" && kind === "editor" ? (text ?? "") : typed;
}

const HINTS: Record<Question["kind"], string> = {
  confirm: "[y/N] ",
  select: "Number, or Enter to dismiss: ",
  input: "> ",
  editor: "New text, or Enter to keep it: ",
};

/** Asks until the answer fits. Rejects when `withdrawn` fires; the end of input dismisses the question. */
export async function answerOnTerminal(question: Question, withdrawn: AbortSignal): Promise<Answer> {
  const options = question.options?.map((option, index) => `  ${index + 1}. ${oneLine(option)}`) ?? [];
  const also = [
    question.multiple ? "You can enter several numbers." : [],
    question.freeText ? "You can also type your own answer." : [],
    question.rule === undefined
      ? []
      : `To allow ${oneLine(question.rule)} from now on, type t (this thread) or p (this project).`,
    question.takesReason ? "To tell the agent why you deny it, type n and the reason." : [],
  ];
  tell(
    ["", question.title, question.message || [], question.detail?.text ?? [], question.text || [], options, ...also]
      .flat()
      .join("\n"),
  );
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  terminal.on("SIGINT", () => process.emit("SIGINT"));
  try {
    for (;;) {
      const answer = read(question, (await terminal.question(HINTS[question.kind], { signal: withdrawn })).trim());
      if (answer !== undefined) return answer;
    }
  } catch (error) {
    if (withdrawn.aborted) throw error;
    return null;
  } finally {
    terminal.close();
  }
}
