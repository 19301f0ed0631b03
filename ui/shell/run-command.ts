import { formatChord } from "../format.ts";
import type { MenuEntry } from "../primitives/menu.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { type Command, commands } from "../slots.ts";
import type { Workbench } from "../workbench.ts";

type Entry = Exclude<MenuEntry, string>;

function find({ registry }: Workbench, id: string): Command | undefined {
  return registry.read(commands).findLast((command) => command.id === id);
}

export function runCommand(workbench: Workbench, id: string): void {
  attempt(() => find(workbench, id)?.run(workbench));
}

export function chordOf(workbench: Workbench, id: string): string | undefined {
  const [chord] = find(workbench, id)?.keys ?? [];
  return chord && formatChord(chord);
}

export function commandEntry(workbench: Workbench, id: string, changes: Partial<Entry>): Entry {
  const command = find(workbench, id);
  return {
    label: command?.title ?? id,
    hint: chordOf(workbench, id),
    disabled: command?.available?.(workbench) === false,
    run: () => command?.run(workbench),
    ...changes,
  };
}
