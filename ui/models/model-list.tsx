import type { ReactNode, Ref } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import type { PickerRow } from "../../machines/client/models/picker-rows.ts";
import { formatChord } from "../format.ts";
import { Button } from "../primitives/button.tsx";
import { CodeSpans } from "../primitives/feedback.tsx";
import { remedyFor, type RuntimeEntry } from "./use-offerings.ts";

interface NothingListedProps {
  /** Absent for the favourites. */
  runtime?: RuntimeEntry;
  searching: boolean;
  setUp: () => void;
}

/** Why the picker's list is empty, and what to do about it. */
export function NothingListed({ runtime, searching, setUp }: NothingListedProps): ReactNode {
  const { catalog, label } = runtime ?? {};
  if (catalog?.models.length === 0)
    return (
      <div className="picker-empty">
        <output>
          <CodeSpans text={catalog.problem ?? `${label} has no provider set up yet.`} />
        </output>
        <Button onClick={setUp}>{remedyFor(catalog)}</Button>
      </div>
    );
  const text =
    runtime && !catalog
      ? `Asking ${label} for its models…`
      : searching || runtime
        ? "No model matches."
        : `No models are pinned. To pin one, click its star or press ${formatChord("alt+enter")}.`;
  return <output className="picker-empty">{text}</output>;
}

type Choosable = Exclude<PickerRow, { type: "heading" }>;

interface ModelListProps {
  id: string;
  hasCursor: boolean;
  list: Ref<VirtualizerHandle>;
  rows: readonly PickerRow[];
  current: Choosable;
  point: (row: Choosable) => void;
  choose: (row: Choosable, withShift: boolean) => void;
  children: (row: Choosable) => ReactNode;
}

/** The picker's middle column. Only the rows in view are mounted. */
export function ModelList({ id, hasCursor, list, rows, current, point, choose, children }: ModelListProps): ReactNode {
  const choosable = rows.filter((row) => row.type !== "heading");
  return (
    <div
      id={id}
      className="picker-list"
      role="listbox"
      aria-label="Models"
      tabIndex={-1}
      data-cursor={hasCursor || undefined}
    >
      <Virtualizer ref={list} data={rows} keepMounted={[rows.indexOf(current)]}>
        {(row, index) =>
          row.type === "heading" ? (
            <div key={row.key} className="option-heading cut caption" aria-hidden>
              {row.label}
            </div>
          ) : (
            <div
              key={row.key}
              id={`${id}-${index}`}
              className="option"
              role="option"
              aria-selected={row === current}
              aria-posinset={choosable.indexOf(row) + 1}
              aria-setsize={choosable.length}
              onPointerMove={() => row !== current && point(row)}
              onClick={({ shiftKey }) => choose(row, shiftKey)}
            >
              {children(row)}
            </div>
          )
        }
      </Virtualizer>
    </div>
  );
}
