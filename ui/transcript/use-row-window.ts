import { type RefObject, useCallback, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { holdsEntry, type Row } from "../../machines/client/transcript/rows.ts";
import { IS_WEBKIT } from "../format.ts";
import { type ReadingPlace, Scroller } from "./scroller.ts";

/** Rows are mounted this many at a time, until this much lies beyond each edge of the view. */
const STEP_ROWS = 9;
// WebKit gets no rows above the view during a scroll, so it needs enough for a whole swipe.
const MARGIN_PX = IS_WEBKIT ? 3000 : 1200;
/** Past this many, rows far from the view are unmounted. */
const KEPT_ROWS = 80;
const MAX_ROWS = 300;

/** The mounted rows, by the keys of the first and the last. Without `last` they go on to the end. */
interface Range {
  readonly first?: string;
  readonly last?: string;
  /** Used instead of `first` when that row has been folded away. */
  readonly count: number;
}

const AT_END: Range = { count: 6 };

/** Where each thread was left. At the end, there is nothing to remember. */
const places = new Map<string, ReadingPlace & { readonly entry?: string }>();

function entryFrom(rows: readonly Row[], key: string): string | undefined {
  const at = rows.findIndex((row) => row.key === key);
  return rows.slice(at).flatMap((row) => ("item" in row && row.item.entry) || [])[0];
}

function around(rows: readonly Row[], key: string): Range | undefined {
  const at = rows.findLastIndex((row) => row.key === key);
  return at < 0
    ? undefined
    : { first: rows[Math.max(0, at - STEP_ROWS)]?.key, last: rows[at + 4 * STEP_ROWS]?.key, count: 5 * STEP_ROWS };
}

function bounds(rows: readonly Row[], { first, last, count }: Range, following: boolean): [number, number] {
  const indexOf = (key?: string): number => (key === undefined ? -1 : rows.findLastIndex((row) => row.key === key));
  const end = indexOf(last) + 1 || rows.length;
  const found = indexOf(first);
  const start = found >= 0 && found < end ? found : Math.max(0, end - count);
  return following ? [Math.max(start, end - MAX_ROWS), end] : [start, Math.min(end, start + MAX_ROWS)];
}

export interface RowWindow {
  readonly mounted: readonly Row[];
  readonly showsEnd: boolean;
  readonly following: boolean;
  /** The view is far enough from the end that it can grow, as when the composer folds, without moving its rows. */
  readonly readingBack: boolean;
  /** Keeps the rows in view still through the next change, even at the end. */
  readonly holdStill: () => void;
  readonly jumpToEnd: () => void;
  /** Puts a row `belowTop` pixels under the top of the view, then calls `arrived` with its element. */
  readonly jumpTo: (key: string, belowTop: number, arrived?: (row: HTMLElement) => void) => void;
  /** The row at the top of the view. */
  readonly topKey: () => string | undefined;
}

/**
 * Mounts the rows around the view, in normal flow. With no estimated heights there is nothing to correct later: a thread
 * is in place in its first frame, and rows never jump as they are measured.
 */
export function useRowWindow(
  log: RefObject<HTMLElement | null>,
  thread: string,
  rows: readonly Row[],
  load: { older: () => void; upTo: (entry: string) => void },
): RowWindow {
  const scroller = useRef<Scroller>(undefined);
  const [initial] = useState(() => {
    const place = places.get(thread);
    const range = place && around(rows, place.key);
    return { place: range && place, range: range ?? AT_END, unloaded: range ? undefined : place };
  });
  const destination = useRef<(ReadingPlace & { arrived?: (row: HTMLElement) => void }) | undefined>(initial.place);
  const [range, setRange] = useState(initial.range);
  const [following, setFollowing] = useState(!initial.place);
  const [readingBack, setReadingBack] = useState(false);
  const [start, end] = bounds(rows, range, following);

  const slide = useEffectEvent((held: Scroller): void => {
    const { above, below } = held.room;
    const elements = held.rows;
    const isFar = (element: HTMLElement | undefined, distance: (top: number) => number): boolean =>
      element !== undefined &&
      distance(element.offsetTop) > 2 * MARGIN_PX &&
      !getSelection()?.containsNode(element, true);
    let [from, to] = [start, end];
    const { canShift } = held;
    if (canShift && above < MARGIN_PX) from = Math.max(0, start - STEP_ROWS);
    if (above < MARGIN_PX && start === 0) load.older();
    if (below < MARGIN_PX) to = Math.min(rows.length, end + STEP_ROWS);
    while (
      canShift &&
      to - from > KEPT_ROWS &&
      from >= start &&
      isFar(elements[from - start + 1], (top) => above - top)
    )
      from++;
    while (to - from > KEPT_ROWS && to <= end && isFar(elements[to - start - 1], (top) => top - above - innerHeight))
      to--;
    const next = {
      first: rows[from]?.key,
      last: to < rows.length ? rows[to - 1]?.key : undefined,
      count: Math.max(STEP_ROWS, to - from),
    };
    if (next.first !== range.first || next.last !== range.last) setRange(next);
  });
  const report = useEffectEvent((held: Scroller): void => {
    if (held.following !== following) setFollowing(held.following);
    const isBack = !held.following && (readingBack || held.room.below > innerHeight / 3);
    if (isBack !== readingBack) setReadingBack(isBack);
    const { place } = held;
    if (held.following || !place) places.delete(thread);
    else places.set(thread, { ...place, entry: entryFrom(rows.slice(start, end), place.key) });
  });
  const showsEnd = useEffectEvent((): boolean => end === rows.length);

  useLayoutEffect(() => {
    const element = log.current;
    if (!element) return undefined;
    const held: Scroller = (scroller.current = new Scroller(element, !initial.place, () => slide(held)));
    const resume = (): void => {
      if (showsEnd()) held.resumeAtEnd();
      report(held);
    };
    const resized = new ResizeObserver(() => {
      held.settle();
      resume();
    });
    for (const observed of [element, ...element.querySelectorAll(":scope > .rows")]) resized.observe(observed);
    const scrolled = (): void => {
      held.scrolled(showsEnd());
      report(held);
      // At the end, the log has scrolled by itself, so the surrounding rows can wait until after the paint.
      if (!held.following) slide(held);
    };
    const listening = new AbortController();
    const options = { signal: listening.signal, passive: true };
    element.addEventListener("scroll", scrolled, options);
    document.addEventListener("selectionchange", resume, options);
    // A smooth scroll starts too slowly to tell from the stream's own movement.
    element.addEventListener(
      "wheel",
      ({ deltaY }) => deltaY < 0 && element.scrollTop > 0 && (held.following = false),
      options,
    );
    return () => {
      resized.disconnect();
      listening.abort();
      held.dispose();
    };
  }, [log, initial]);

  // After every render: any of them may have added or removed rows.
  useLayoutEffect(() => {
    const held = scroller.current;
    if (!held) return;
    const place = destination.current;
    destination.current = undefined;
    const row = place && held.goTo(place);
    if (row) place.arrived?.(row);
    else held.settle();
    report(held);
    // Rows too short to fill the view would be painted at its top, and jump down when more came.
    if (start > 0 && held.following && held.room.above === 0) slide(held);
  });
  useEffect(() => {
    // This runs in a later frame, so that the rows in view are painted before the ones around them are made.
    let timer: ReturnType<typeof setTimeout> | undefined;
    const frame = requestAnimationFrame(
      () => (timer = setTimeout(() => scroller.current && slide(scroller.current), 16)),
    );
    return () => {
      cancelAnimationFrame(frame);
      clearTimeout(timer);
    };
  }, [start, end, rows.length]);

  const jumpTo: RowWindow["jumpTo"] = (key, belowTop, arrived) => {
    destination.current = { key, offset: -belowTop, arrived };
    setFollowing(false);
    setRange(around(rows, key) ?? { ...range });
  };

  // A thread that was left long ago has only its last page again, and its rows may have new keys.
  const { unloaded } = initial;
  const returned = useRef(false);
  const loadPlace = useEffectEvent(() => unloaded?.entry && load.upTo(unloaded.entry));
  const returnToPlace = useEffectEvent((): void => {
    const near = unloaded && !returned.current && rows.find((row) => holdsEntry(row, unloaded.entry));
    if (!near) return;
    returned.current = true;
    if (following) jumpTo(rows.some(({ key }) => key === unloaded.key) ? unloaded.key : near.key, -unloaded.offset);
  });
  useEffect(() => void loadPlace(), []);
  useLayoutEffect(() => returnToPlace(), [rows.length]);

  const holdStill = useCallback(() => {
    if (scroller.current) scroller.current.following = false;
  }, []);
  return {
    mounted: rows.slice(start, end),
    showsEnd: end === rows.length,
    following,
    readingBack,
    holdStill,
    jumpToEnd() {
      scroller.current?.follow();
      setFollowing(true);
      setRange(end === rows.length ? { ...range } : AT_END);
    },
    jumpTo,
    topKey: () => scroller.current?.place?.key,
  };
}
