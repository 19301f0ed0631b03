import { useCallback, useSyncExternalStore } from "react";
import { type Binding, bindingsOf } from "../../machines/keys/bindings.ts";
import { isReservedByBrowsers } from "../../machines/keys/chords.ts";
import type { Keymap } from "../../machines/keys/keymap.ts";
import { formatChord, IS_MAC } from "../format.ts";
import { useSlot } from "../hooks.ts";
import { isTouchScreen } from "../primitives/touch.ts";
import { type Command, commands, userKeymap } from "../slots.ts";
import { useWorkbench, type Workbench } from "../workbench.ts";

const NO_KEYMAP: Keymap = {};
let last: { offered: readonly Command[]; keymap: Keymap; bindings: Binding[] } | undefined;

export function liveBindings(workbench: Workbench): readonly Binding[] {
  const offered = workbench.registry.read(commands);
  const keymap = workbench.registry.read(userKeymap)?.read(workbench) ?? NO_KEYMAP;
  if (last?.offered !== offered || last.keymap !== keymap)
    last = { offered, keymap, bindings: bindingsOf(offered, keymap, IS_MAC) };
  return last.bindings;
}

export function useBindings(): readonly Binding[] {
  const workbench = useWorkbench();
  const keymap = useSlot(userKeymap);
  useSlot(commands);
  const subscribe = useCallback(
    (listener: () => void) => keymap?.subscribe(workbench, listener) ?? (() => {}),
    [keymap, workbench],
  );
  return useSyncExternalStore(subscribe, () => liveBindings(workbench));
}

/** The first of a command's chords that works here, as the keyboard labels it. */
export function chordIn(bindings: readonly Binding[], id: string): string | undefined {
  // A touch screen has no keys to press, so it is shown none.
  if (isTouchScreen()) return undefined;
  const found = bindings.find(({ command, chord }) => command === id && !isReservedByBrowsers(chord, IS_MAC));
  return found && formatChord(found.chord);
}

/** A tooltip with the command's chord after it, if it has one. */
export function useHint(): (text: string, command: string) => string {
  const bindings = useBindings();
  return (text, command) => {
    const chord = chordIn(bindings, command);
    return chord ? `${text} (${chord})` : text;
  };
}
