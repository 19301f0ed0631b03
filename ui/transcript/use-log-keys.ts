import { type KeyboardEvent, useEffect, useEffectEvent, useState } from "react";
import { messageBeside, type Row } from "../../machines/client/transcript/rows.ts";
import { attempt } from "../primitives/toasts.tsx";
import { useWorkbench } from "../workbench.ts";
import type { RowWindow } from "./use-row-window.ts";

const MESSAGE_MARGIN_PX = 24;
const INPUTS = ["keydown", "wheel", "pointerdown"];

/**
 * Home and End go to the ends of the thread, and Alt with an arrow from message to message. The browser's own keys would
 * reach only the rows that are mounted. `hasStart`: no older page is left to load.
 */
export function useLogKeys(
  thread: string,
  rows: readonly Row[],
  hasStart: boolean,
  shown: RowWindow,
): (event: KeyboardEvent<HTMLElement>) => void {
  const { views } = useWorkbench();
  // One controller for each press of Home. It is aborted once the jump is done or superseded.
  const [trip, setTrip] = useState<AbortController>();
  const arriveAtStart = useEffectEvent(() => rows[0] && shown.jumpTo(rows[0].key, innerHeight));
  useEffect(() => {
    if (!trip || trip.signal.aborted || !hasStart) return;
    trip.abort();
    arriveAtStart();
  }, [trip, hasStart]);
  useEffect(() => () => trip?.abort(), [trip]);
  const goToStart = (): void => {
    const started = new AbortController();
    const { signal } = started;
    // A long thread takes a moment to load, and a reader who has moved on must not be pulled away.
    for (const input of INPUTS)
      addEventListener(input, () => started.abort(), { signal, capture: true, passive: true });
    attempt(() => views.loadAll(thread, signal));
    setTrip(started);
  };

  const step = (from: Element, direction: -1 | 1): void => {
    const focused = from.closest<HTMLElement>("[data-row]")?.dataset.row;
    const next =
      focused === undefined && shown.following
        ? rows.findLast(({ kind }) => kind === "prompt" || kind === "text")
        : messageBeside(rows, focused ?? shown.topKey() ?? "", direction);
    if (next)
      shown.jumpTo(next.key, MESSAGE_MARGIN_PX, (row) =>
        row.querySelector<HTMLElement>("[data-message]")?.focus({ preventScroll: true }),
      );
  };

  return (event) => {
    const { key, altKey, shiftKey, target, currentTarget: log } = event;
    if (shiftKey || event.defaultPrevented || !(target instanceof Element) || target.closest("input, textarea")) return;
    if (altKey && (key === "ArrowUp" || key === "ArrowDown")) step(target, key === "ArrowUp" ? -1 : 1);
    // A box with a scroll bar of its own keeps these keys.
    else if ((key === "Home" || key === "End") && !target.matches("pre")) {
      // The row that has the focus is about to be unmounted.
      log.focus({ preventScroll: true });
      if (key === "Home") goToStart();
      else shown.jumpToEnd();
    } else return;
    event.preventDefault();
  };
}
