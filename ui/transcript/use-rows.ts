import { useCallback, useMemo, useState } from "react";
import {
  lastTurnStart,
  type Row,
  type RowOptions,
  rowsOfSettled,
  rowsOfTurn,
} from "../../machines/client/transcript/rows.ts";
import type { Item } from "../../machines/protocol/transcript.ts";

/** What the reader opened and closed in each thread. It outlives the rows, which come and go as they scroll. */
const togglesByThread = new Map<string, ReadonlyMap<string, boolean>>();

export function useToggles(thread: string): [ReadonlyMap<string, boolean>, (key: string, open: boolean) => void] {
  const [toggles, setToggles] = useState(() => togglesByThread.get(thread) ?? new Map<string, boolean>());
  const toggle = useCallback(
    (key: string, open: boolean): void => {
      const next = new Map(togglesByThread.get(thread)).set(key, open);
      togglesByThread.set(thread, next);
      setToggles(next);
    },
    [thread],
  );
  return [toggles, toggle];
}

/** While text streams, only the last turn's rows are derived again. */
export function useRows(items: readonly Item[], running: boolean, options: RowOptions): { rows: Row[]; turn: Item[] } {
  const split = lastTurnStart(items);
  const [earlier, setEarlier] = useState(() => items.slice(0, split));
  const isCurrent = earlier.length === split && earlier.every((item, index) => item === items[index]);
  const before = isCurrent ? earlier : items.slice(0, split);
  if (!isCurrent) setEarlier(before);
  const turn = items.slice(split);
  const next = items[split];
  const settled = useMemo(() => rowsOfSettled(before, options, next), [before, options, next]);
  return { rows: settled.concat(running ? rowsOfTurn(turn, true, options) : rowsOfSettled(turn, options)), turn };
}
