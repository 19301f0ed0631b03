import type { Terminal } from "@xterm/xterm";
import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp, type LucideIcon } from "lucide-react";
import { type ReactNode, type RefObject, useEffect } from "react";
import { Button, useStore } from "tau/kit/view";
import { holdsControl } from "./emulator.ts";
import { arrowKey } from "./keys.ts";

const ARROWS: readonly [name: string, icon: LucideIcon, letter: string][] = [
  ["Left", ArrowLeft, "D"],
  ["Down", ArrowDown, "B"],
  ["Up", ArrowUp, "A"],
  ["Right", ArrowRight, "C"],
];

/** The keys that an on-screen keyboard lacks. Ctrl holds for the next key. */
export function KeyRow({ emulator }: { emulator: RefObject<Terminal | undefined> }): ReactNode {
  const control = useStore(holdsControl);
  useEffect(() => () => holdsControl.set(false), []);
  const type = (text: string): void => emulator.current?.input(text);
  const arrow = (letter: string): void => {
    holdsControl.set(false);
    type(arrowKey(letter, { control, application: emulator.current?.modes.applicationCursorKeysMode ?? false }));
  };
  const toggleControl = (): void => {
    holdsControl.set(!control);
    emulator.current?.focus();
  };
  return (
    // A key that took the focus would hide the on-screen keyboard.
    <div
      className="terminal-keys"
      role="group"
      aria-label="Keys"
      data-repeatable
      onMouseDown={(event) => event.preventDefault()}
    >
      <Button onClick={() => type("\x1b")}>Esc</Button>
      <Button aria-pressed={control} onClick={toggleControl}>
        Ctrl
      </Button>
      <Button onClick={() => type("\t")}>Tab</Button>
      {ARROWS.map(([name, icon, letter]) => (
        <Button key={name} icon={icon} aria-label={name} onClick={() => arrow(letter)} />
      ))}
    </div>
  );
}
