import { Ban } from "lucide-react";
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";
import { Refusal } from "tau/kit";
import { Button, useWorkbench } from "tau/kit/view";
import { useInSight } from "tau/kit/widgets";
import { type LogLine, previewOf } from "./protocol.ts";

export function ConsolePane({ thread, logged }: { thread: string; logged: number }): ReactNode {
  const { logged: loggedFailure, attempt, peer } = useWorkbench();
  const [loaded, setLoaded] = useState<{ at: number; lines: LogLine[] }>();
  const isAsking = useRef(false);
  const atEnd = useRef(true);
  const list = useRef<HTMLDivElement>(null);
  const isStale = useInSight() && loaded?.at !== logged;
  // One request at a time, however fast the page logs.
  useEffect(() => {
    if (!isStale || isAsking.current) return;
    isAsking.current = true;
    void peer
      .ask(previewOf(thread), "console", {})
      .catch(Refusal.ignore("not-found"))
      .catch(loggedFailure("The preview's console could not be read"))
      .then((lines = []) => {
        isAsking.current = false;
        setLoaded({ at: logged, lines });
      });
  });
  useLayoutEffect(() => {
    if (list.current && atEnd.current) list.current.scrollTop = list.current.scrollHeight;
  });
  return (
    <div className="preview-console vstack">
      <div className="preview-console-head hstack caption">
        <span className="grow">Console</span>
        <Button
          icon={Ban}
          label="Clear the console"
          onClick={() => attempt(() => peer.ask(previewOf(thread), "clear-console", {}))}
        />
      </div>
      <div
        ref={list}
        className="preview-lines"
        role="group"
        aria-label="The page's console"
        tabIndex={0}
        onScroll={({ currentTarget: box }) => (atEnd.current = box.scrollHeight - box.scrollTop - box.clientHeight < 4)}
      >
        {loaded?.lines.length === 0 && <p data-level="none">No console messages yet.</p>}
        {loaded?.lines.map(({ id, level, text }) => (
          <p key={id} data-level={level}>
            {level !== "log" && <span className="for-readers">{level}: </span>}
            {text}
          </p>
        ))}
      </div>
    </div>
  );
}
