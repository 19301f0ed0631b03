import { MessageCircleQuestion, X } from "lucide-react";
import type { ReactNode } from "react";
import { Button, Markdown, Spinner, useWorkbench } from "tau/kit/view";
import { ask, show, type SideQuestion } from "./questions.ts";

export default function Card({ thread, question }: { thread: string; question: SideQuestion }): ReactNode {
  const workbench = useWorkbench();
  const { text, answer, failure } = question;
  const dismiss = (): void => {
    show(thread, undefined);
    workbench.composers.focus();
  };
  const retry = (): void => {
    void ask(workbench, thread, text);
    workbench.composers.focus();
  };
  return (
    <section className="side-question" aria-label="Side question">
      <div className="side-question-head hstack">
        <MessageCircleQuestion />
        <strong className="cut grow" dir="auto" data-tooltip={text}>
          {text}
        </strong>
        <Button icon={X} label="Dismiss the side question" onClick={dismiss} />
      </div>
      <div className="side-question-answer" role="status" tabIndex={0}>
        {answer !== undefined ? (
          <Markdown text={answer} />
        ) : failure !== undefined ? (
          <p className="side-question-failure hstack">
            <span className="grow">{failure}</span>
            <Button onClick={retry}>Try again</Button>
          </p>
        ) : (
          <p className="hstack quiet">
            <Spinner /> Answering…
          </p>
        )}
      </div>
      <p className="side-question-note quiet">The agent will not remember this question or its answer.</p>
    </section>
  );
}
