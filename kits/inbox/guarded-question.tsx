import { type MouseEvent, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { ThreadQuestion } from "tau/kit/widgets";
import { type Actor, createActor } from "xstate";
import type { InboxEntry } from "./entries.ts";
import { answerGuardMachine } from "./machine.ts";

/** How much of a screen is scrolled at a time, so that some lines stay for orientation. */
const SCROLL_SHARE = 0.85;

/** Scrolls on, and returns true, if the question's text goes on below what is visible. */
function scrollsOn(card: Element): boolean {
  const [text, scroller] = [card.querySelector(".question-body"), card.closest(".inbox-page")];
  if (!text || !scroller || text.getBoundingClientRect().bottom <= scroller.getBoundingClientRect().bottom + 1)
    return false;
  scroller.scrollBy({ top: scroller.clientHeight * SCROLL_SHARE });
  return true;
}

interface GuardedQuestionProps extends Pick<InboxEntry, "machine" | "threadId"> {
  question: NonNullable<InboxEntry["question"]>;
  disabled: boolean;
}

/** A question's card, whose buttons work only once the user can have read it. Each question needs a key of its own. */
export function GuardedQuestion({ machine, threadId, question, disabled }: GuardedQuestionProps): ReactNode {
  const guard = useRef<Actor<typeof answerGuardMachine>>(undefined);
  const [isReady, setReady] = useState(false);
  const [note, setNote] = useState("");
  useLayoutEffect(() => {
    const actor = (guard.current = createActor(answerGuardMachine).start());
    actor.subscribe((now) => setReady(now.matches("ready")));
    const ending = new AbortController();
    const look = (): void => actor.send({ type: document.hidden ? "hidden" : "shown" });
    document.addEventListener("visibilitychange", look, ending);
    addEventListener("keydown", () => actor.send({ type: "pressed" }), { signal: ending.signal, capture: true });
    look();
    return () => {
      ending.abort();
      actor.stop();
    };
  }, []);

  const check = (event: MouseEvent): void => {
    const button = (event.target as Element).closest("button:not([role=checkbox])");
    if (!button) return;
    if (!guard.current?.getSnapshot().matches("ready")) {
      guard.current?.send({ type: "pressed" });
      setNote("Nothing was sent, because this had only just appeared. Read it, then answer again.");
    } else if (
      button.matches("[data-answer=yes], .question-option") &&
      question.approval &&
      scrollsOn(event.currentTarget)
    ) {
      guard.current.send({ type: "shown" });
      setNote("Nothing was sent yet. Scroll to the end, then answer again.");
    } else return setNote("");
    event.stopPropagation();
  };
  return (
    <>
      <fieldset className="inbox-question" disabled={disabled} data-ready={isReady || undefined} onClickCapture={check}>
        <ThreadQuestion machine={machine} thread={threadId} question={question} />
      </fieldset>
      <output className="inbox-note caption">{note}</output>
    </>
  );
}
