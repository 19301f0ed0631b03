import { useEffect, useRef } from "react";
import { useStore, useWorkbench } from "tau/kit/view";
import { inboxEntries, type InboxEntry, openEntry } from "./entries.ts";
import { isAnswered } from "./summary.tsx";

/**
 * Returns the open entry's key, and a function that moves on from it. The page also moves on when the user has
 * answered or the entry has left, but never because another one has arrived.
 */
export function useOpenEntry(): [key: string | undefined, moveOn: () => void] {
  const workbench = useWorkbench();
  const moveOn = useRef(() => {});
  useEffect(() => {
    let [order, unanswered]: [readonly InboxEntry[], string | undefined] = [[], undefined];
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
      const open = inboxEntries.current.find(({ key }) => key === openEntry.current);
      const answered = open !== undefined && isAnswered(workbench, open);
      const hasJustAnswered = answered && open.question?.id === unanswered;
      unanswered = answered ? undefined : open?.question?.id;
      if (!open || hasJustAnswered) moveOn.current();
      order = inboxEntries.current;
    };
    const stops = [inboxEntries, openEntry, workbench.outbox].map((source) => source.subscribe(follow));
    follow();
    return () => {
      stops.forEach((stop) => stop());
      openEntry.set(undefined);
    };
  }, [workbench]);
  return [useStore(openEntry), () => moveOn.current()];
}
