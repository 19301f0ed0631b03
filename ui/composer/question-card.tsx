import { MessageCircleQuestion, ShieldQuestion, Square, SquareCheck, X } from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import { formatDuration } from "../../machines/client/work-labels.ts";
import { type Answer, pickedIn, type Question } from "../../machines/protocol/question.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { useNow, useSelected } from "../hooks.ts";
import { Button, IconButton } from "../primitives/button.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { Diff } from "../transcript/diff.tsx";
import { useWorkbench } from "../workbench.ts";
import { answerWithEdit } from "./answer-with-edit.ts";
import { focusComposer } from "./field.ts";

/** More may be out of sight, with no scrollbar to say so. */
const FEW_LINES = 5;
const KINDS: Record<Question["kind"], string> = {
  select: "pick one",
  confirm: "yes or no",
  input: "type an answer",
  editor: "edit the text",
};

/** The second half of a double click would answer the next question, unread. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail > 1 && !(event.target as Element).closest("[role=checkbox]")) event.stopPropagation();
}

function Countdown({ until }: { until: number }): ReactNode {
  return <span className="elapsed">{formatDuration(Math.max(0, until - useNow(1000)))} left</span>;
}

/** A question or an approval, on the composer. It never takes the focus, so a key meant for the draft cannot answer it. */
export default function QuestionCard({
  thread,
  question,
  answerInText,
}: {
  thread: string;
  question: Question;
  answerInText: () => void;
}): ReactNode {
  const workbench = useWorkbench();
  const { peer, drafts } = workbench;
  const { id, kind, title, message, options, approval, expiresAt, multiple, freeText } = question;
  const kept = useSelected(drafts, () => drafts.of(thread).edited);
  const edited = kept?.question === id ? kept.text : (question.text ?? "");
  const picked = pickedIn(edited, options ?? []) ?? [];
  const setPicked = (ticked: readonly string[]): void =>
    drafts.change(thread, { edited: { question: id, text: ticked.join("\n") } });
  const give = (answer: Answer): void => {
    attempt(() => peer.ask(threadAt(thread), "answer", { question: id, answer }));
    focusComposer();
  };
  const giveEdit = (): void => {
    attempt(() => answerWithEdit(workbench, thread, id, edited));
    focusComposer();
  };
  const lines = question.detail?.text.split("\n").length ?? 0;
  const Icon = approval ? ShieldQuestion : MessageCircleQuestion;
  return (
    <section className="question" aria-label={approval ? "Approval" : "Question"} onClickCapture={ignoreSecondClick}>
      <div className="question-head">
        <Icon />
        <strong>{approval ? "Approval" : "Question"}</strong>
        <span className="quiet cut grow">
          from {question.asker ?? "Pi"}
          {!(approval && kind === "confirm") && `, ${multiple ? "pick any" : KINDS[kind]}`}
        </span>
        {lines > FEW_LINES && <span className="badge">{lines.toLocaleString()} lines</span>}
        {expiresAt !== undefined && <Countdown until={expiresAt} />}
        <IconButton icon={X} label="Dismiss the question" onClick={() => give(null)} />
      </div>
      <div className="question-body">
        <p className="question-title">{title}</p>
        {message && <p>{message}</p>}
        {question.detail?.kind === "code" && (
          <pre className="output question-detail" tabIndex={0}>
            {question.detail.text}
          </pre>
        )}
        {question.detail?.kind === "diff" && (
          <Diff
            lines={question.detail.text
              .split("\n")
              .map((line) => ({ sign: line.charAt(0), number: "", text: line.slice(1) }))}
          />
        )}
        {options && (
          <div className="question-options">
            {options.map((option, index) => {
              const [, name = option, more] = /^(.+?)(?:\n| - )([^]+)$/.exec(option) ?? [];
              const isPicked = picked.includes(option);
              const toggle = (): void =>
                setPicked(options.filter((other) => picked.includes(other) !== (other === option)));
              return (
                <button
                  key={index}
                  type="button"
                  className="question-option"
                  {...(multiple && { role: "checkbox", "aria-checked": isPicked })}
                  onClick={multiple ? toggle : () => give(option)}
                >
                  {multiple && (isPicked ? <SquareCheck /> : <Square />)}
                  <span>{name || "(blank)"}</span>
                  {more && <span className="quiet">{more}</span>}
                </button>
              );
            })}
          </div>
        )}
        {kind === "editor" && (
          <textarea
            className="field"
            aria-label={title}
            rows={6}
            value={edited}
            onChange={({ target }) => drafts.change(thread, { edited: { question: id, text: target.value } })}
          />
        )}
      </div>
      {kind === "select" && (multiple || freeText) && (
        <div className="dialog-actions">
          <span className="quiet grow">{freeText && "Or type an answer below"}</span>
          {multiple && (
            <Button look="primary" onClick={() => (freeText ? answerInText() : give(picked.join("\n")))}>
              Answer
            </Button>
          )}
        </div>
      )}
      {kind !== "select" && (
        <div className="dialog-actions">
          {kind !== "confirm" && (
            <span className="quiet grow">
              {kind === "editor" ? "Or type an answer below" : question.text || "Type an answer below"}
            </span>
          )}
          {kind === "confirm" && <Button onClick={() => give(false)}>{approval ? "Deny" : "No"}</Button>}
          <Button
            look="primary"
            onClick={() => (kind === "input" ? answerInText() : kind === "editor" ? giveEdit() : give(true))}
          >
            {kind !== "confirm" ? "Answer" : approval ? "Allow" : "Yes"}
          </Button>
        </div>
      )}
    </section>
  );
}
