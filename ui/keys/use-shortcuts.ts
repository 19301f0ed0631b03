import { useEffect } from "react";
import { applies } from "../../machines/keys/bindings.ts";
import { chordOfPress, isForTyping } from "../../machines/keys/chords.ts";
import { IS_MAC } from "../format.ts";
import { isForInputMethod } from "../primitives/input-method.ts";
import { useWorkbench } from "../workbench.ts";
import { liveBindings } from "./live-bindings.ts";

/** Returns `undefined` for a key that types a character, since Windows reports AltGr as Ctrl+Alt. */
export function chordOfEvent(event: KeyboardEvent): string | undefined {
  if (isForInputMethod(event) || (!IS_MAC && event.getModifierState("AltGraph"))) return undefined;
  return chordOfPress(event, IS_MAC);
}

/** A toast has a dialog's role too, but covers nothing. */
const LAYERS = "[role=dialog]:not(.toast), [role=menu]";

/** Runs commands by their chords, unless a field has used the key or a menu or dialog is open. */
export function useShortcuts(): void {
  const workbench = useWorkbench();
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const focused = event.target instanceof Element ? event.target : document.body;
      const inLayer = workbench.overlay.current !== undefined || focused.closest(LAYERS);
      // A browser's autofill sends a bare Event.
      const chord = event.defaultPrevented || !event.key ? undefined : chordOfEvent(event);
      const editable = focused.matches(":read-write");
      if (chord === undefined || (editable && isForTyping(chord)) || (inLayer && !chord.startsWith("mod+"))) return;
      const holds = (context: string): boolean => {
        if (context === "settingsOpen") return workbench.settingsRoute.current !== undefined;
        return context === "editableFocus" ? editable : focused.closest(`[data-keys~="${context}"]`) !== null;
      };
      const binding = liveBindings(workbench).findLast(
        (found) =>
          found.chord === chord &&
          applies(found, holds) &&
          workbench.commands.find(found.command)?.available?.(workbench) !== false,
      );
      if (!binding) return;
      event.preventDefault();
      // While a dialog is open the command does not run, and neither does the browser's own, such as print.
      if (!event.repeat && !inLayer) workbench.commands.run(binding.command);
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, [workbench]);
}
