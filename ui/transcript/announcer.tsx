import { type ReactNode, useEffect, useState } from "react";
import type { ThreadWatch } from "../../machines/client/link/thread-views.ts";
import { lastTurnStart } from "../../machines/client/transcript/rows.ts";
import type { ThreadView } from "../../machines/protocol/thread.ts";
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

function hasEndedTurn({ info: before }: ThreadView, { info: now }: ThreadView): boolean {
  const wasWorking = before.phase === "working" || before.phase === "stopping";
  return (
    before.phase !== undefined &&
    (now.phase === undefined || (wasWorking && (now.phase === "slot" || now.phase === "starting")))
  );
}

/** Tells a screen reader, once each, of a settled reply and of a question that waits. */
export function Announcer({ watch }: { watch: ThreadWatch }): ReactNode {
  const [spoken, setSpoken] = useState<{ text: string; key: number }>();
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
      const [question] = view?.questions ?? [];
      if (question && question.id !== before?.questions[0]?.id)
        say(`The agent is waiting for your answer: ${question.title}`);
      else if (view && before && hasEndedTurn(before, view)) say(endingOf(view));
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
