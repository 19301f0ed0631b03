import { wholeChips } from "../../machines/client/composer/chips.ts";
import type { Edit } from "../../machines/client/composer/text-edit.ts";
import { isTouchScreen } from "../primitives/touch.ts";

export const FIELD_ID = "composer-field";
export const MODEL_BUTTON_ID = "composer-model";
/** A browser inserts text line by line, and takes 18 seconds for 2,500 lines. */
const MAX_TYPED_LINES = 100;

export function composerField(): HTMLTextAreaElement | null {
  return document.querySelector(`#${FIELD_ID}`);
}

/** Gives the composer the focus after the next frame. On a touch screen it does nothing, so that the keyboard stays down. */
export function focusComposer(): void {
  if (!isTouchScreen()) requestAnimationFrame(() => composerField()?.focus());
}

/** Applies an edit like typing, so that it can be undone, unless it has very many lines. It never splits a chip. */
export function applyEdit(field: HTMLTextAreaElement, edit: Edit | "undo"): void {
  field.focus();
  // `execCommand` is the only way to change a textarea and keep its undo history.
  if (edit === "undo") return void document.execCommand("undo");
  const { start, end } = edit.start === edit.end ? edit : wholeChips(field.value, edit);
  field.setSelectionRange(start, end);
  if (edit.insert.split("\n").length > MAX_TYPED_LINES) {
    field.setRangeText(edit.insert, start, end, "end");
    field.dispatchEvent(new Event("input", { bubbles: true }));
  } else if (edit.insert !== "") document.execCommand("insertText", false, edit.insert);
  else if (start < end) document.execCommand("delete");
  if (edit.caret === undefined) return;
  const caret = Math.max(0, edit.caret - (edit.start - start));
  field.setSelectionRange(caret, caret);
}
