// Each key presses a button of the open entry, so it does exactly what a click does, with the same checks.
import type { KeyboardEvent } from "react";

const BUTTONS: Record<string, string> = {
  y: "[data-answer=yes]",
  n: "[data-answer=no]",
  o: "[data-key=open]",
  e: "[data-key=dismiss]",
};
const STEPS: Record<string, number> = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };

export const KEY_HINTS = [
  ["J K", "Move"],
  ["Y", "Allow"],
  ["N", "Deny"],
  ["1–9", "Choose"],
  ["R", "Type"],
  ["O", "Open"],
  ["E", "Dismiss"],
] as const;

export function onInboxKey(
  event: KeyboardEvent<HTMLElement>,
  actions: { step(by: number): void; dismissFinished(): void },
): void {
  const { currentTarget: page, shiftKey, repeat } = event;
  const target = event.target as HTMLElement;
  if (event.ctrlKey || event.metaKey || event.altKey || event.nativeEvent.isComposing || !page.contains(target)) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const find = (selector: string): HTMLElement[] => [...page.querySelectorAll<HTMLElement>(`[data-open] ${selector}`)];
  const [step, button] = [STEPS[key], BUTTONS[key]];
  if (target.matches(":read-write")) {
    if (key !== "Escape") return;
    find(".inbox-head")[0]?.focus();
  } else if (step && !(key.startsWith("Arrow") && target.matches("pre, .inbox-reply"))) actions.step(step);
  else if (repeat) return;
  else if (key === "e" && shiftKey) actions.dismissFinished();
  else if (button) find(button)[0]?.click();
  else if (/^[1-9]$/.test(key)) find(".question-option")[Number(key) - 1]?.click();
  else if (key === "r") find(":is(input, textarea)")[0]?.focus();
  else return;
  event.preventDefault();
}
