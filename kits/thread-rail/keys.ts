import type { KeyboardEvent } from "react";
import { rail } from "./rail.ts";
import { STOPS } from "./rows.tsx";

/** Moves the focus through the list, and selects threads. */
export function onListKey(event: KeyboardEvent<HTMLElement>): void {
  const { key, shiftKey, ctrlKey, metaKey, altKey, currentTarget, target } = event;
  const { selection } = rail.current;
  const stops = [...currentTarget.querySelectorAll<HTMLElement>(STOPS)];
  const at = stops.indexOf(target as HTMLElement);
  if (at < 0 || altKey) return;
  const thread = stops[at]?.dataset.thread;
  if (key === "ArrowDown" || key === "ArrowUp") {
    const next = stops[at + (key === "ArrowUp" ? -1 : 1)];
    next?.focus();
    if (shiftKey && next?.dataset.thread) selection.extend(next.dataset.thread, thread ?? next.dataset.thread);
  } else if (key === "a" && (ctrlKey || metaKey)) selection.selectAll();
  else if (key === " " && thread) selection.toggle(thread);
  else if (key === "Escape" && selection.current.size > 0) selection.clear();
  else return;
  event.preventDefault();
}
