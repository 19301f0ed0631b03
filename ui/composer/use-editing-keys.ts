import { type KeyboardEvent, useRef, useState } from "react";
import { chipsIn } from "../../machines/client/composer/chips.ts";
import { contentOf, draftOf } from "../../machines/client/composer/drafts.ts";
import { CONTESTED_CHORDS, readlineEdit } from "../../machines/client/composer/readline.ts";
import { VIM_START, vimStep } from "../../machines/client/composer/vim.ts";
import { IS_MAC } from "../format.ts";
import { useStore } from "../hooks.ts";
import { useWorkbench } from "../workbench.ts";
import { applyEdit } from "./field.ts";
import { historyOf } from "./history.ts";

type FieldKey = KeyboardEvent<HTMLTextAreaElement>;

function chordOf({ ctrlKey, altKey, metaKey, shiftKey, key, code }: FieldKey): string | undefined {
  // Control with Alt is AltGr, which types a character. On a Mac, Alt changes the key's own name.
  if (ctrlKey === altKey || metaKey || shiftKey) return undefined;
  return `${ctrlKey ? "ctrl" : "alt"}+${(altKey && IS_MAC ? code.replace(/^Key/, "") : key).toLowerCase()}`;
}

function deleteWholeChip({ key, currentTarget: field }: FieldKey): boolean {
  if ((key !== "Backspace" && key !== "Delete") || field.selectionStart !== field.selectionEnd) return false;
  const chip = chipsIn(field.value).find(({ start, end }) => (key === "Delete" ? start : end) === field.selectionStart);
  if (chip) applyEdit(field, { ...chip, insert: "" });
  return chip !== undefined;
}

/** Handles the keys for chips, history, Readline and Vim. `takeKey` returns whether it handled a key. */
export function useEditingKeys(
  id: string,
  onRecall: (text: string) => void,
): {
  takeKey: (event: FieldKey) => boolean;
  vimMode?: "insert" | "normal";
  reset: () => void;
} {
  const workbench = useWorkbench();
  const keys = useStore(workbench.preferences.editingKeys);
  const [vim, setVim] = useState(VIM_START);
  const killed = useRef("");

  /** The arrows recall a prompt only into an empty field or over an unedited one, so typed text is never replaced. */
  const recall = ({ key, altKey, shiftKey, ctrlKey, metaKey, currentTarget: field }: FieldKey): boolean => {
    if ((key !== "ArrowUp" && key !== "ArrowDown") || altKey || shiftKey || ctrlKey || metaKey) return false;
    const rest = key === "ArrowUp" ? field.value.slice(0, field.selectionStart) : field.value.slice(field.selectionEnd);
    if (rest.includes("\n")) return false;
    const history = ["", ...historyOf(workbench, id)].map((text) => draftOf({ text }));
    const { attachments } = workbench.drafts.of(id);
    // Two prompts may differ only in what their chips hold.
    const at = history.findIndex(
      (old) => old.text === field.value && contentOf(old).text === contentOf({ ...old, attachments }).text,
    );
    const next = at < 0 ? undefined : history[at + (key === "ArrowUp" ? 1 : -1)];
    if (next === undefined) return false;
    onRecall(next.text);
    // The other attachments are kept for an undo.
    const others = attachments.filter((held) => next.attachments.every(({ name }) => name !== held.name));
    workbench.drafts.change(id, { attachments: [...others, ...next.attachments] });
    applyEdit(field, { start: 0, end: field.value.length, insert: next.text });
    return true;
  };

  const readline = (event: FieldKey): boolean => {
    const chord = chordOf(event);
    if (
      chord === undefined ||
      (keys !== "readline" && (IS_MAC ? chord.startsWith("alt") : CONTESTED_CHORDS.has(chord)))
    )
      return false;
    const { value: text, selectionStart: start, selectionEnd: end } = event.currentTarget;
    const step = readlineEdit(chord, { text, start, end }, killed.current);
    if (!step) return false;
    killed.current = step.killed;
    applyEdit(event.currentTarget, step.edit);
    return true;
  };

  const vimKey = ({ key, ctrlKey, metaKey, altKey, currentTarget: field }: FieldKey): boolean => {
    const step =
      keys === "vim" && !metaKey && ctrlKey === altKey
        ? vimStep(vim, key, field.value, field.selectionStart)
        : undefined;
    if (!step) return false;
    setVim(step.state);
    if (step.edit) applyEdit(field, step.edit);
    return true;
  };

  return {
    takeKey: (event) => deleteWholeChip(event) || recall(event) || vimKey(event) || readline(event),
    vimMode: keys === "vim" ? vim.mode : undefined,
    reset: () => setVim({ ...vim, mode: "insert", pending: "" }),
  };
}
