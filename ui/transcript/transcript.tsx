import { ArrowDown } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useMemo, useRef } from "react";
import { isPrompt } from "../../machines/client/outbox/outbox.ts";
import { pendingPrompts } from "../../machines/client/outbox/pending.ts";
import {
  foldKeyOf,
  holdsEntry,
  isLiveOpen,
  keysHeldOpen,
  liveTools,
  type RowOptions,
} from "../../machines/client/transcript/rows.ts";
import type { ThreadEvent, ThreadView } from "../../machines/protocol/thread.ts";
import { type Pace, useConnection, useSlot, useStore } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { attempt, toast } from "../primitives/toasts.tsx";
import { toolCards } from "../slots.ts";
import { type Route, useWorkbench } from "../workbench.ts";
import { KeepSelection } from "./keep-selection.tsx";
import { LiveLine } from "./live-line.tsx";
import { showFirstMark, useMarks } from "./marks.ts";
import { PendingList } from "./pending-list.tsx";
import { PendingPrompt } from "./pending-prompt.tsx";
import { TranscriptRow } from "./row.tsx";
import { turnFooters } from "./slots.ts";
import { TranscriptContext } from "./thread-context.ts";
import { TurnEnd } from "./turn-end.tsx";
import { useLogKeys } from "./use-log-keys.ts";
import { useRowWindow } from "./use-row-window.ts";
import { useRows, useToggles } from "./use-rows.ts";

const NO_ITEMS: ThreadView["items"] = [];

/** The first words of a reply are what the reader is waiting for. */
export function paceOf(event: ThreadEvent): Pace {
  if (event.type === "text-added") return "unhurried";
  return event.type === "item-added" && event.item.kind === "assistant" ? "now" : "frame";
}

interface TranscriptProps {
  thread: string;
  /** Absent while the thread's first prompt is on its way. */
  view?: ThreadView;
  reveal?: Route["reveal"];
  /** On the stage, where nothing acts on the thread. */
  readOnly?: boolean;
  onReadingBack?: (readingBack: boolean) => void;
}

export function Transcript({ thread, view, reveal, readOnly = false, onReadingBack }: TranscriptProps): ReactNode {
  const { views, outbox, route, preferences, detailOverride } = useWorkbench();
  const { info, items = NO_ITEMS } = view ?? {};
  const log = useRef<HTMLDivElement>(null);
  const preferred = useStore(preferences.transcriptDetail);
  const detail =
    useStore(detailOverride, (override) => (override?.thread === thread ? override.detail : undefined)) ?? preferred;
  const outgoing = useStore(outbox).here.filter((prompt) => prompt.thread === thread);
  const pending = pendingPrompts(view ?? {}, outgoing, useConnection() === "online");
  const next = pending.find(({ state }) => state === "next");
  const waiting = pending.filter((prompt) => prompt !== next);
  const running = info?.phase !== undefined && !next;

  const entry = reveal?.entry;
  const cards = useSlot(toolCards).views;
  const hasFooter = useSlot(turnFooters).length > 0;
  const [toggles, toggle] = useToggles(thread);
  const options = useMemo(
    (): RowOptions => ({ detail, toggles, revealed: entry, hasFooter, hasCard: (tool) => cards.has(tool) }),
    [detail, toggles, entry, cards, hasFooter],
  );
  const { rows, turn } = useRows(items, running, options);
  const shown = useRowWindow(log, thread, rows, {
    older: () => attempt(() => views.loadOlder(thread)),
    // A search result takes priority over the thread's last scroll position.
    upTo: (left) => entry === undefined && attempt(() => views.loadUpTo(thread, left)),
  });
  const { following, readingBack, holdStill } = shown;
  useEffect(() => onReadingBack?.(readingBack), [onReadingBack, readingBack]);

  // A turn that the reader has scrolled back into does not fold away under them when it settles.
  const runningFold = running ? foldKeyOf(turn) : undefined;
  const foldStaysOpen = runningFold !== undefined && toggles.get(runningFold) === true;
  useEffect(() => {
    if (runningFold !== undefined && foldStaysOpen === following) toggle(runningFold, !following);
  }, [runningFold, foldStaysOpen, following, toggle]);

  const [cwd = "", hasTree = false] = [info?.cwd, info?.capabilities.tree && !readOnly];
  const scope = useMemo(() => {
    const toggleInPlace = (key: string, open: boolean): void => {
      holdStill();
      toggle(key, open);
      // What was searched for is held open until the reader closes something.
      if (!open && route.current.reveal) route.set({ id: route.current.id });
    };
    return { thread, cwd, detail, hasTree, readOnly, toggle: toggleInPlace };
  }, [thread, cwd, detail, hasTree, readOnly, toggle, holdStill, route]);

  const jumpToEnd = useEffectEvent(shown.jumpToEnd);
  const lastSent = outgoing.findLast(isPrompt)?.id;
  useEffect(() => {
    if (lastSent) jumpToEnd();
  }, [lastSent]);

  const target = entry === undefined ? undefined : rows.find((row) => holdsEntry(row, entry))?.key;
  const jumpToMatch = useEffectEvent((key: string, text: string): void => {
    // These count as the reader's own choices, so they stay open when the search moves on or one of them is closed.
    for (const held of keysHeldOpen(items, options)) toggle(held, true);
    const element = log.current;
    if (element) shown.jumpTo(key, element.clientHeight / 4, () => showFirstMark(element, text));
  });
  useEffect(() => {
    if (target !== undefined && reveal?.text) jumpToMatch(target, reveal.text);
  }, [target, reveal]);
  useEffect(() => {
    if (entry === undefined) return;
    attempt(
      async () =>
        (await views.loadUpTo(thread, entry)) ||
        toast("That message is on another branch of the conversation. Open the conversation tree to find it."),
    );
  }, [views, thread, entry]);
  useMarks(log, reveal?.text);
  const onKeyDown = useLogKeys(thread, rows, view?.older === null, shown);

  const lastItem = items.at(-1);
  const lastNotice = lastItem?.kind === "notice" ? lastItem : undefined;
  // The card that offers to resume says what this notice says. The notice shows once the thread has continued.
  const { kind: ending, reason } = (!next && info?.outcome) || {};
  const repeated = ending === "interrupted" && reason && lastNotice?.text.includes(reason) ? lastNotice.id : undefined;
  return (
    <div className="transcript">
      {/* Not a live region, since a screen reader would read every token. The announcer reads a finished reply. */}
      <div
        ref={log}
        className="log"
        role="log"
        aria-label={readOnly ? "Thread in the side panel" : "Transcript"}
        data-keys={readOnly ? undefined : "transcriptFocus"}
        aria-live="off"
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        <TranscriptContext value={scope}>
          <KeepSelection>
            <div className="rows column">
              {shown.mounted.map(
                (row) =>
                  row.key !== repeated && <TranscriptRow key={row.key} row={row} revealed={holdsEntry(row, entry)} />,
              )}
              {shown.showsEnd && (
                <div className="tail">
                  {next && <PendingPrompt thread={thread} prompt={next} readOnly />}
                  {info?.phase && (
                    <LiveLine
                      info={info}
                      question={view?.questions[0]}
                      turn={running ? turn : []}
                      tools={running ? liveTools(turn, options) : []}
                      open={isLiveOpen(turn, options)}
                    />
                  )}
                  {info && !next && <TurnEnd info={info} said={repeated ? undefined : lastNotice?.text} />}
                  {waiting.length > 0 && <PendingList thread={thread} prompts={waiting} readOnly={readOnly} />}
                </div>
              )}
            </div>
          </KeepSelection>
        </TranscriptContext>
      </div>
      {!following && (
        <Button icon={ArrowDown} className="jump-to-latest" onClick={shown.jumpToEnd}>
          Jump to latest
        </Button>
      )}
    </div>
  );
}
