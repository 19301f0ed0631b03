import { useEffect, useRef, useState } from "react";
import { useStore, useWorkbench } from "tau/kit/view";
import { inboxEntries, type InboxEntry, openEntry } from "./entries.ts";
import { isAnswered } from "./summary.tsx";

interface OpenEntry {
  readonly openKey: string | undefined;
  /** The open question has gone without an answer from this device, and the user has opened nothing since. */
  readonly hasLostQuestion: boolean;
  readonly moveOn: () => void;
}

/**
 * The page moves on when the user has answered or the entry has left, but never because another one has arrived.
 * Nothing takes the place of an unanswered question, because the user may be about to press the key that answers it.
 */
export function useOpenEntry(): OpenEntry {
  const workbench = useWorkbench();
  const moveOn = useRef(() => {});
  const [hasLostQuestion, setLostQuestion] = useState(false);
  useEffect(() => {
    let order: readonly InboxEntry[] = [];
    let before: { entry?: InboxEntry; answered?: boolean; isLost?: boolean } = {};
    // An answer leaves the outbox a moment before its question leaves the inbox.
    const answeredHere = new Set<string>();
    moveOn.current = () => {
      const waiting = inboxEntries.current.filter(
        (entry) => entry.key !== openEntry.current && !isAnswered(workbench, entry),
      );
      const later = new Set(
        order.slice(order.findIndex(({ key }) => key === openEntry.current) + 1).map(({ key }) => key),
      );
      const next = waiting.find(({ key }) => later.has(key)) ?? waiting[0];
      if (next) openEntry.set(next.key);
    };
    const follow = (): void => {
      if (before.isLost && openEntry.current === undefined) return;
      const entry = inboxEntries.current.find(({ key }) => key === openEntry.current);
      const answered = entry !== undefined && isAnswered(workbench, entry);
      const asked = before.entry?.key === openEntry.current ? before.entry?.question?.id : undefined;
      const isSame = asked === entry?.question?.id;
      const isLost = asked !== undefined && !isSame && !answeredHere.has(asked);
      const hasJustAnswered = answered && isSame && !before.answered;
      if (answered && entry.question) answeredHere.add(entry.question.id);
      before = { entry, answered, isLost };
      setLostQuestion(isLost);
      if (isLost) openEntry.set(undefined);
      else if (!entry || hasJustAnswered) moveOn.current();
      order = inboxEntries.current;
    };
    const stops = [inboxEntries, openEntry, workbench.outbox].map((source) => source.subscribe(follow));
    follow();
    return () => {
      stops.forEach((stop) => stop());
      openEntry.set(undefined);
    };
  }, [workbench]);
  return { openKey: useStore(openEntry), hasLostQuestion, moveOn: () => moveOn.current() };
}
