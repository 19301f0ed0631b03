import { lockOf } from "../access.ts";
import { openPalette } from "../palette/open.tsx";
import type { MenuEntry } from "../primitives/menu.tsx";
import { attempt, toast } from "../primitives/toasts.tsx";
import { type Command, commands } from "../slots.ts";
import type { Workbench } from "../workbench.ts";
import { chordIn, liveBindings } from "./live-bindings.ts";

export function commandById({ registry }: Workbench, id: string): Command | undefined {
  return registry.read(commands).findLast((command) => command.id === id);
}

/** Runs a command by its id, as the palette does. */
export function runCommand(workbench: Workbench, id: string): void {
  const { run, menu, needs } = commandById(workbench, id) ?? {};
  const lock = lockOf(workbench, needs);
  if (lock && (run ?? menu)) return toast(lock);
  attempt(() => (menu ? openPalette(workbench, menu) : run?.(workbench)));
}

export function commandEntry(
  workbench: Workbench,
  id: string,
  changes?: Partial<Exclude<MenuEntry, string>>,
): MenuEntry {
  const command = commandById(workbench, id);
  return {
    label: command?.title ?? id,
    hint: chordIn(liveBindings(workbench), id),
    disabled: command?.available?.(workbench) === false,
    needs: command?.needs ?? "write",
    run: () => runCommand(workbench, id),
    ...changes,
  };
}
