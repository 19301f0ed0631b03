import { type KeyboardEvent, type PointerEvent, type ReactNode, useRef } from "react";
import { within } from "../../machines/client/device/layout.ts";

const STEP = 16;
/** The pane collapses when it is dragged this far below its minimum size. */
const COLLAPSE_PX = 140;

interface ResizerProps {
  label: string;
  className: string;
  /** The edge of the pane that it is on. */
  edge: "right" | "top";
  size: number;
  usual: number;
  bounds: { min: number; max: number };
  onResize: (size: number) => void;
  onHide?: () => void;
}

/** A divider for the pointer and the keyboard. A double click or Enter gives the usual size. */
export function Resizer({ label, className, edge, size, usual, bounds, onResize, onHide }: ResizerProps): ReactNode {
  const drag = useRef<{ from: number; size: number }>(undefined);
  const along = ({ clientX, clientY }: PointerEvent): number => (edge === "right" ? clientX : -clientY);
  const onPointerMove = (event: PointerEvent): void => {
    if (!drag.current || !event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const wanted = drag.current.size + along(event) - drag.current.from;
    const collapses = onHide && wanted < bounds.min - COLLAPSE_PX;
    onResize(collapses ? drag.current.size : within(wanted, bounds));
    if (collapses) onHide();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = event.shiftKey ? 4 * STEP : STEP;
    const [less, more] = edge === "right" ? ["ArrowLeft", "ArrowRight"] : ["ArrowDown", "ArrowUp"];
    const wanted = { [less]: size - step, [more]: size + step, Home: bounds.min, End: bounds.max, Enter: usual }[
      event.key
    ];
    if (wanted === undefined) return;
    event.preventDefault();
    onResize(within(wanted, bounds));
  };
  return (
    <div
      className={`resizer ${className}`}
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation={edge === "right" ? "vertical" : "horizontal"}
      aria-valuenow={size}
      aria-valuemin={bounds.min}
      aria-valuemax={bounds.max}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
        drag.current = { from: along(event), size };
      }}
      onPointerMove={onPointerMove}
      onDoubleClick={() => onResize(usual)}
      onKeyDown={onKeyDown}
    />
  );
}
