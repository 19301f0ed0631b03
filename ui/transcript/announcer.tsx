import { type ReactNode, useEffect, useRef, useState } from "react";
import type { ThreadWatch } from "../../machines/client/link/thread-views.ts";
import { lastTurnStart } from "../../machines/client/transcript/rows.ts";
import type { ThreadView } from "../../machines/protocol/thread.ts";
import { titleOrUntitled } from "../format.ts";
import { spokenText } from "../markdown/spoken.ts";

const MAX_SPOKEN_LENGTH = 4000;
/** Long enough for a screen reader to announce it. After that it would only duplicate text on the page. */
const KEPT_MS = 5000;

function endingOf({ info, items }: ThreadView): string {
  const { kind = "completed", reason = "" } = info.outcome ?? {};
  if (kind !== "completed")
    return `The turn ${kind === "failed" || kind === "unavailable" ? "failed" : `was ${kind}`}. ${reason}`;
  const last = items
    .slice(lastTurnStart(items))
    .findLast((item) => item.kind === "assistant" || item.kind === "notice");
  return last ? `Reply: ${spokenText(last.text.slice(0, MAX_SPOKEN_LENGTH))}` : "The turn has ended.";
}

/** A command is read out, since its title alone does not say what would be allowed. A diff is too long for that. */
function wordsOf({ title, detail }: ThreadView["questions"][number]): string {
  const command = detail?.kind === "code" ? ` ${detail.text.slice(0, MAX_SPOKEN_LENGTH)}` : "";
  return `The agent is waiting for your answer: ${title}${command}`;
}

function hasEndedTurn({ info: before }: ThreadView, { info: now }: ThreadView): boolean {
  const wasWorking = before.phase === "working" || before.phase === "stopping";
  return (
    before.phase !== undefined &&
    (now.phase === undefined || (wasWorking && (now.phase === "slot" || now.phase === "starting")))
  );
}

function newsOf(before: ThreadView | undefined, now: ThreadView): string[] {
  const [question] = now.questions;
  if (question) return question.id === before?.questions[0]?.id ? [] : [wordsOf(question)];
  if (before && hasEndedTurn(before, now)) return [endingOf(now)];
  return now.info.phase !== undefined && before?.info.phase === undefined ? ["The agent is responding."] : [];
}

/** Tells a screen reader, once each, of a switch to another thread, a turn's start and end, and a question that waits. */
export function Announcer({ watch }: { watch: ThreadWatch }): ReactNode {
  const [spoken, setSpoken] = useState<{ text: string; key: number }>();
  const lastShown = useRef<ThreadWatch>(undefined);
  useEffect(() => {
    let before: ThreadView | undefined;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const say = (text: string): void => {
      setSpoken({ text, key: performance.now() });
      clearTimeout(timer);
      timer = setTimeout(() => setSpoken(undefined), KEPT_MS);
    };
    const look = (): void => {
      const view = watch.current.status === "ready" ? watch.current.state : undefined;
      const news = view ? newsOf(before, view) : [];
      // The focus stays in the composer or the list, so nothing else says that the thread has changed.
      if (view && (lastShown.current ?? watch) !== watch) news.unshift(`Opened ${titleOrUntitled(view.info.title)}.`);
      if (view) lastShown.current = watch;
      if (news.length > 0) say(news.join(" "));
      before = view;
    };
    look();
    const stop = watch.subscribe(look);
    return () => {
      stop();
      clearTimeout(timer);
      setSpoken(undefined);
    };
  }, [watch]);
  return <output className="for-readers announcer">{spoken && <span key={spoken.key}>{spoken.text}</span>}</output>;
}
