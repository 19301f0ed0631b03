import { type MouseEvent, useLayoutEffect, useRef, useState } from "react";
import { type Actor, createActor } from "xstate";
import { answerGuardMachine } from "../../machines/client/composer/answer-guard.ts";
import { unreadQuestions } from "./state.ts";

/** Brings more of a question's text into view, and returns whether there was any. */
export type RevealMore = (card: Element) => boolean;

interface AnswerGuard {
  readonly isReady: boolean;
  /** Why the last click did nothing. */
  readonly note: string;
  /** The card's handler for clicks, in the capture phase. */
  readonly check: (event: MouseEvent) => void;
}

/** Lets the buttons of a question's card work only once the user can have read it. */
export function useAnswerGuard(question: string, revealMore?: RevealMore): AnswerGuard {
  const guard = useRef<Actor<typeof answerGuardMachine>>(undefined);
  const [isReady, setReady] = useState(false);
  const [note, setNote] = useState("");
  useLayoutEffect(() => {
    const actor = (guard.current = createActor(answerGuardMachine));
    actor.subscribe((now) => {
      setReady(now.matches("ready"));
      unreadQuestions[now.matches("ready") ? "delete" : "add"](question);
    });
    actor.start();
    const ending = new AbortController();
    const look = (): void => actor.send({ type: document.hidden ? "hidden" : "shown" });
    document.addEventListener("visibilitychange", look, ending);
    addEventListener("keydown", () => actor.send({ type: "pressed" }), { signal: ending.signal, capture: true });
    look();
    return () => {
      ending.abort();
      actor.stop();
      unreadQuestions.delete(question);
    };
  }, [question]);

  const check = (event: MouseEvent): void => {
    const button = (event.target as Element).closest("button:not([role=checkbox])");
    if (!button) return;
    if (!guard.current?.getSnapshot().matches("ready")) {
      guard.current?.send({ type: "pressed" });
      setNote("Nothing was sent, because this had only just appeared. Read it, then answer again.");
    } else if (button.matches("[data-answer=yes], .question-option") && revealMore?.(event.currentTarget)) {
      guard.current.send({ type: "shown" });
      setNote("Nothing was sent yet. Scroll to the end, then answer again.");
    } else return setNote("");
    event.stopPropagation();
  };
  return { isReady, note, check };
}
