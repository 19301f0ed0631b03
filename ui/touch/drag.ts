import type { PointerEvent as ReactPointerEvent } from "react";

/** A finger that has moved less than this is still a tap, or a long press. */
const SLOP = 10;
/** In pixels per millisecond. A flick this fast counts even if it is short. */
const FLICK = 0.6;

interface Drag {
  readonly towards: "left" | "down";
  /** The distance at which the drag counts. */
  readonly enough: number;
  readonly moved: (distance: number, isEnough: boolean) => void;
  readonly ended: (isEnough: boolean) => void;
}

/** Follows the pointer that has just gone down, if it sets off in the drag's direction. */
export function followDrag(start: ReactPointerEvent, { towards, enough, moved, ended }: Drag): void {
  if (!start.isPrimary || start.button !== 0) return;
  const life = new AbortController();
  const { signal } = life;
  let last: { distance: number; at: number; speed: number } | undefined;
  const move = ({ pointerId, clientX, clientY, timeStamp: at }: PointerEvent): void => {
    if (pointerId !== start.pointerId) return;
    const [left, down] = [start.clientX - clientX, clientY - start.clientY];
    const [along, across] = towards === "left" ? [left, down] : [down, left];
    if (!last && Math.hypot(along, across) < SLOP) return;
    if (!last && along < Math.abs(across)) return life.abort();
    const distance = Math.max(0, along - SLOP);
    last = { distance, at, speed: last ? (distance - last.distance) / Math.max(1, at - last.at) : 0 };
    moved(distance, distance >= enough);
  };
  const end = ({ type, pointerId, timeStamp }: PointerEvent): void => {
    if (pointerId !== start.pointerId) return;
    life.abort();
    if (!last) return;
    // The release of a drag must not count as a click.
    const swallow = (click: Event): void => {
      click.preventDefault();
      click.stopPropagation();
    };
    addEventListener("click", swallow, { capture: true, signal: AbortSignal.timeout(0) });
    const isFlick = last.speed > FLICK && timeStamp - last.at < 100 && last.distance >= enough / 2;
    ended(type === "pointerup" && (isFlick || last.distance >= enough));
  };
  addEventListener("pointermove", move, { signal });
  addEventListener("pointerup", end, { signal });
  addEventListener("pointercancel", end, { signal });
}
