import { useEffect } from "react";
import { matchKeybindingPress, parseKeybinding } from "tinykeys";
import { isForInputMethod } from "../primitives/input-method.ts";
import { attempt } from "../primitives/toasts.tsx";
import { commands } from "../slots.ts";
import { useWorkbench } from "../workbench.ts";

const NAMES: Record<string, string> = { mod: "$mod", ctrl: "Control", shift: "Shift", alt: "Alt" };

function isPressed(chord: string, event: KeyboardEvent): boolean {
  // With Alt a Mac types another character, so such a chord goes by the key's place.
  const spelled = chord
    .split("+")
    .map((part) => NAMES[part] ?? (chord.includes("alt+") && /^[a-z]$/.test(part) ? `Key${part.toUpperCase()}` : part));
  return parseKeybinding(spelled.join("+")).some((press) => matchKeybindingPress(event, press));
}

/** Runs commands by their chords, unless a field has used the key or a menu or dialog is open. */
export function useShortcuts(): void {
  const workbench = useWorkbench();
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const inLayer = event.target instanceof Element && event.target.closest("[role=dialog], [role=menu]");
      if (event.defaultPrevented || isForInputMethod(event) || event.repeat || inLayer || workbench.overlay.current)
        return;
      const command = workbench.registry
        .read(commands)
        .findLast(
          ({ keys, available }) => keys?.some((chord) => isPressed(chord, event)) && available?.(workbench) !== false,
        );
      if (!command) return;
      event.preventDefault();
      attempt(() => command.run(workbench));
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, [workbench]);
}
