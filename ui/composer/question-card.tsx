import { Clock, MessageCircleQuestion, ShieldQuestion, Square, SquareCheck, Undo2, X } from "lucide-react";
import { type ReactNode, useId } from "react";
import { formatDuration } from "../../machines/client/transcript/work-labels.ts";
import { type Answer, MAX_REASON_LENGTH, pickedIn, type Question } from "../../machines/protocol/question.ts";
import { useConnection, useNow, useStore } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { CodeSpans } from "../primitives/feedback.tsx";
import { isForInputMethod } from "../primitives/input-method.ts";
import { attempt } from "../primitives/toasts.tsx";
import { Diff } from "../transcript/diff.tsx";
import { useWorkbench } from "../workbench.ts";
import { answerWithEdit, takeAnswerBack } from "./answer-with-edit.ts";
import { focusComposer } from "./field.ts";
import { sendAnswer } from "./sending.ts";
import { type ComposerState, takesText } from "./state.ts";
import { type RevealMore, useAnswerGuard } from "./use-answer-guard.ts";

/** With more lines, some may be hidden without a scrollbar to show it. */
const FEW_LINES = 5;
function Countdown({ until }: { until: number }): ReactNode {
  return <span className="elapsed">{formatDuration(Math.max(0, until - useNow(1000)))} left</span>;
}

interface QuestionCardProps {
  composer: Pick<ComposerState, "id" | "draft" | "answering">;
  question: Question;
  answerInText?: () => void;
  revealMore?: RevealMore;
}

/** A question or an approval, on the composer. It never takes the focus, so a key meant for the draft cannot answer it. */
export default function QuestionCard({ composer, question, answerInText, revealMore }: QuestionCardProps): ReactNode {
  const workbench = useWorkbench();
  const bodyId = useId();
  const { drafts, outbox } = workbench;
  const { id: thread, draft, answering } = composer;
  const { id, kind, title, message, options, approval, expiresAt, multiple, freeText } = question;
  const given = useStore(outbox).here.find((item) => item.answer?.question === id && item.refusal === undefined);
  const { isReady, note, check } = useAnswerGuard(id, approval ? revealMore : undefined);
  const guarded = { "aria-disabled": !isReady || undefined };
  const online = useConnection() === "online";
  const isPending = given !== undefined && (given.late === true || !online);
  // While an answer is pending, no button invites a second one, and an untouched card cannot replace a typed answer.
  const look = isPending ? "plain" : "primary";
  const kept = draft.edited?.question === id ? draft.edited : undefined;
  const isUnchanged = given?.answer?.typed === true && !kept;
  const sent = given?.answer?.value;
  const edited = kept?.text ?? (typeof sent === "string" ? sent : kind === "editor" ? (question.text ?? "") : "");
  const edit = (changes: { text?: string; typed?: string }): void =>
    drafts.change(thread, { edited: { ...kept, question: id, text: edited, ...changes } });
  const picked = pickedIn(edited, options ?? []) ?? [];
  const setPicked = (ticked: readonly string[]): void => edit({ text: ticked.join("\n") });
  const give = (value: Answer, label: string): void => {
    sendAnswer(workbench, thread, { question: id, value }, { text: label });
    focusComposer();
  };
  const giveText = (text: string): void => {
    attempt(() => answerWithEdit(workbench, thread, id, text));
    focusComposer();
  };
  // While the composer holds a prompt, the answer is typed in the card.
  const hasField = takesText(question) && kind !== "editor" && !answering;
  const typed = kept?.typed ?? "";
  const giveTyped = (): void =>
    hasField || typed ? giveText([...picked, typed.trim()].filter(Boolean).join("\n")) : answerInText?.();
  const [yes, no] = approval ? ["Allow once", "Deny"] : ["Yes", "No"];
  const deny = (): void => {
    const denyWith = question.takesReason ? typed.trim() : "";
    give(denyWith ? { denyWith } : false, denyWith ? `${no}: ${denyWith}` : no);
  };
  const lines = question.detail?.text.split("\n").length ?? 0;
  const Icon = approval ? ShieldQuestion : MessageCircleQuestion;
  return (
    <section
      className="question"
      aria-label={approval ? "Approval" : "Question"}
      data-ready={isReady || undefined}
      onClickCapture={check}
    >
      <div className="question-head">
        <Icon />
        <strong>{approval ? "Approval requested" : "Question"}</strong>
        <span className="quiet cut grow">
          {question.asker !== "" && `${approval ? "by" : "from"} ${question.asker ?? "Pi"}`}
        </span>
        {lines > FEW_LINES && <span className="badge">{lines.toLocaleString()} lines</span>}
        {expiresAt !== undefined && <Countdown until={expiresAt} />}
        <Button {...guarded} icon={X} label="Dismiss the question" onClick={() => give(null, "Dismiss")} />
      </div>
      <div className="question-body">
        <p id={`${bodyId}-title`} className="question-title">
          {title}
        </p>
        {message && <p>{message}</p>}
        {multiple && <p className="quiet">Select all that apply.</p>}
        {question.detail?.kind === "code" && (
          <pre id={`${bodyId}-command`} className="output question-detail" tabIndex={0}>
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
                  {...(multiple ? { role: "checkbox", "aria-checked": isPicked } : guarded)}
                  onClick={multiple ? toggle : () => give(option, name)}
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
            onChange={({ target }) => edit({ text: target.value })}
          />
        )}
        {((hasField && (!given || isPending)) || (typed !== "" && !question.takesReason)) && (
          <input
            className="field"
            aria-label="Your answer"
            placeholder={(kind === "input" && question.text) || "Type an answer"}
            value={typed}
            onChange={({ target }) => edit({ typed: target.value })}
            onKeyDown={({ key, nativeEvent }) =>
              key === "Enter" && !isForInputMethod(nativeEvent) && (isReady || typed !== "") && giveTyped()
            }
          />
        )}
      </div>
      {isPending && (
        <div className="question-pending" role="status">
          <Clock />
          <span className="grow">
            Your answer, <strong>{given.content.text}</strong>, has not been delivered yet. You can still change it.
          </span>
          <Button
            {...guarded}
            icon={Undo2}
            onClick={() => {
              takeAnswerBack(workbench, given, question);
              focusComposer();
            }}
          >
            Withdraw answer
          </Button>
        </div>
      )}
      {kind === "select" && (multiple || freeText) && (
        <div className="dialog-actions">
          <span className="quiet grow">{freeText && answering && "Or type an answer below"}</span>
          {(multiple || hasField) && (
            <Button
              {...guarded}
              look={look}
              disabled={isUnchanged}
              onClick={() => (freeText ? giveTyped() : give(picked.join("\n"), picked.join(", ")))}
            >
              Answer
            </Button>
          )}
        </div>
      )}
      {question.rule !== undefined && (
        <div className="question-rule" role="group" aria-label="Remember this approval">
          <p className="grow">
            From now on, allow <CodeSpans text={question.rule} />
          </p>
          <Button {...guarded} onClick={() => give({ allowFor: "thread" }, "Allow for this thread")}>
            For this thread
          </Button>
          <Button {...guarded} onClick={() => give({ allowFor: "project" }, "Always allow in this project")}>
            Always in this project
          </Button>
        </div>
      )}
      {kind !== "select" && (
        <div className="dialog-actions">
          {question.takesReason && (
            <input
              className="field question-reason"
              aria-label="Reason for the agent"
              placeholder="Reason for denying (optional)"
              maxLength={MAX_REASON_LENGTH}
              value={typed}
              onChange={({ target }) => edit({ typed: target.value })}
              onKeyDown={({ key, nativeEvent }) =>
                key === "Enter" && !isForInputMethod(nativeEvent) && typed.trim() && deny()
              }
            />
          )}
          {kind !== "confirm" && (
            <span className="quiet grow">
              {answering && (kind === "editor" ? "Or type an answer below" : question.text || "Type an answer below")}
            </span>
          )}
          {kind === "confirm" && (
            <Button {...guarded} data-answer="no" onClick={deny}>
              {no}
            </Button>
          )}
          <Button
            {...guarded}
            look={look}
            data-answer={kind === "confirm" ? "yes" : undefined}
            // The keyboard arrives here first, from the composer below.
            aria-describedby={`${bodyId}-title${question.detail?.kind === "code" ? ` ${bodyId}-command` : ""}`}
            disabled={isUnchanged}
            onClick={() => (kind === "input" ? giveTyped() : kind === "editor" ? giveText(edited) : give(true, yes))}
          >
            {kind !== "confirm" ? "Answer" : yes}
          </Button>
        </div>
      )}
      <output className="question-note caption">{note}</output>
    </section>
  );
}
