import { type KeyboardEvent, type RefObject, useEffect, useMemo, useRef, useState } from "react";
import type { VirtualizerHandle } from "virtua";
import { splitsIntoHunks } from "./hunks.ts";
import type { Row } from "./rows.ts";

interface Cursor {
  /** The row that has the focus, or last had it. It stays mounted wherever the list is scrolled. */
  readonly at: number;
  readonly moveTo: (key: string | undefined, align?: "start" | "nearest") => void;
  readonly noticeFocus: (key: string, index: number) => void;
  readonly onKeyDown: (event: KeyboardEvent<HTMLElement>) => void;
}

/** The arrows skip comments, whose fields would capture them. Tab moves into a comment. */
function isStop(row: Row): boolean {
  if (row.kind === "hunk") return splitsIntoHunks(row.file) && ["staged", "unstaged"].includes(row.file.group ?? "");
  return row.kind === "file" || row.kind === "gap" || row.kind === "lines";
}

const stopsOfCursor = (within: HTMLElement | null): HTMLElement[] => [
  ...(within?.querySelectorAll<HTMLElement>("[data-cursor] [data-stop]") ?? []),
];

export function useCursor(
  rows: readonly Row[],
  frame: RefObject<HTMLElement | null>,
  list: RefObject<VirtualizerHandle | null>,
): Cursor {
  const [cursor, setCursor] = useState<{ key?: string; index: number; align?: "start" | "nearest" }>({ index: 0 });
  const moved = useRef(cursor);
  const at = useMemo(() => {
    const found =
      rows[cursor.index]?.key === cursor.key ? cursor.index : rows.findIndex(({ key }) => key === cursor.key);
    return found >= 0 ? found : Math.min(cursor.index, rows.length - 1);
  }, [rows, cursor]);
  useEffect(() => {
    if (!cursor.align || moved.current === cursor) return undefined;
    list.current?.scrollToIndex(at, { align: cursor.align });
    // A row is hidden until it has been measured, and cannot take the focus before that.
    let [request, tries] = [0, 0];
    const focus = (): void => {
      const [first] = stopsOfCursor(frame.current);
      first?.focus({ preventScroll: true });
      if (document.activeElement === first || ++tries > 30) moved.current = cursor;
      else request = requestAnimationFrame(focus);
    };
    focus();
    return () => cancelAnimationFrame(request);
  }, [cursor, at, frame, list]);

  const moveTo: Cursor["moveTo"] = (key, align = "nearest") =>
    key !== undefined && setCursor({ key, index: at, align });
  const onKeyDown: Cursor["onKeyDown"] = (event) => {
    const { target, currentTarget, altKey, ctrlKey, metaKey } = event;
    if (target instanceof HTMLTextAreaElement || altKey || ctrlKey || metaKey) return;
    const step = (by: 1 | -1, wanted: (row: Row) => boolean, from = at + by): string | undefined => {
      for (let index = from, row = rows[index]; row; row = rows[(index += by)]) if (wanted(row)) return row.key;
      return undefined;
    };
    const isFile = ({ kind }: Row): boolean => kind === "file";
    const stops = stopsOfCursor(currentTarget);
    const sideways = (by: number): void => stops[stops.indexOf(target as HTMLElement) + by]?.focus();
    const act = {
      ArrowDown: () => moveTo(step(1, isStop, target === currentTarget ? at : at + 1)),
      ArrowUp: () => moveTo(step(-1, isStop)),
      ArrowLeft: () => sideways(-1),
      ArrowRight: () => sideways(1),
      Home: () => moveTo(step(1, isStop, 0)),
      End: () => moveTo(step(-1, isStop, rows.length - 1)),
      n: () => moveTo(step(1, isFile), "start"),
      p: () => moveTo(step(-1, isFile), "start"),
    }[event.key];
    if (act) event.preventDefault();
    act?.();
  };
  const noticeFocus: Cursor["noticeFocus"] = (key, index) => setCursor({ key, index });
  return { at, moveTo, noticeFocus, onKeyDown };
}
