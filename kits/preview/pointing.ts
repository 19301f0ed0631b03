// Mouse input is passed on unchanged. With a finger, a tap is a click and a drag scrolls.
import { Keys } from "tau/kit/view";
import { heldIn } from "./keys.ts";
import type { Input } from "./protocol.ts";

const BUTTONS = ["left", "middle", "right"] as const;
const TAP_SLOP = 8;
const LINE_HEIGHT = 40;

/** `shown` gives the size of the page in its own pixels. */
export function followPointer(
  canvas: HTMLElement,
  shown: () => { width: number; height: number },
  send: (event: Input) => void,
  signal: AbortSignal,
): void {
  const pointOf = ({ clientX, clientY }: MouseEvent): { x: number; y: number } => {
    const box = canvas.getBoundingClientRect();
    const scale = shown().width / box.width;
    return { x: (clientX - box.left) * scale, y: (clientY - box.top) * scale };
  };
  const on = <Type extends keyof HTMLElementEventMap>(
    type: Type,
    listener: (event: HTMLElementEventMap[Type]) => void,
  ): void => canvas.addEventListener(type, listener, { signal, passive: false });

  // Mouse events, since only they count clicks.
  const button = (type: "down" | "up", event: MouseEvent): void => {
    event.preventDefault();
    const [clicks, held] = [event.detail || 1, heldIn(event, Keys.IS_MAC)];
    send({ type, ...pointOf(event), button: BUTTONS[event.button] ?? "left", clicks, held });
  };
  on("mousedown", (event) => button("down", event));
  on("mouseup", (event) => button("up", event));
  on("contextmenu", (event) => event.preventDefault());
  on("wheel", (event) => {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_HEIGHT;
    send({ type: "wheel", ...pointOf(event), dx: event.deltaX * unit, dy: event.deltaY * unit });
  });

  let finger: { first: PointerEvent; last: PointerEvent; isDragging: boolean } | undefined;
  on("pointerdown", (event) => {
    if (event.pointerType === "mouse") canvas.setPointerCapture(event.pointerId);
    else finger = event.isPrimary ? { first: event, last: event, isDragging: false } : undefined;
  });
  on("pointermove", (event) => {
    if (event.pointerType === "mouse") return send({ type: "move", ...pointOf(event) });
    if (!finger || !event.isPrimary) return;
    const { first, last } = finger;
    finger.isDragging ||= Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) > TAP_SLOP;
    if (!finger.isDragging) return;
    const [from, to] = [pointOf(last), pointOf(event)];
    finger.last = event;
    send({ type: "wheel", ...pointOf(first), dx: from.x - to.x, dy: from.y - to.y });
  });
  on("pointerup", () => (finger = undefined));
  on("pointercancel", () => (finger = undefined));
}
