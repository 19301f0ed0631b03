import type { ReactNode, Ref } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import type { PickerRow } from "../../machines/client/models/picker-rows.ts";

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
