import { canonical } from "./chords.ts";
import type { Keymap } from "./keymap.ts";
import { parseWhen } from "./when.ts";

/** What a command says about its keys. */
export interface Bindable {
  readonly id: string;
  /** Such as "mod+shift+o". */
  readonly keys?: readonly string[];
  /** When its chords apply, such as `stageFocus && !editableFocus`. */
  readonly when?: string;
  /** It works while Settings covers the workbench, and leaves Settings open. */
  readonly inSettings?: boolean;
}

export interface Binding {
  readonly command: string;
  readonly chord: string;
  readonly when: string;
  readonly inSettings: boolean;
  readonly custom: boolean;
}

/** Every live binding. Of those that apply to a press, the last wins: the user's, then the latest kit's. */
export function bindingsOf(commands: readonly Bindable[], keymap: Keymap, mac: boolean): Binding[] {
  const all = commands.flatMap(({ id, keys = [], when: usual = "", inSettings = false }) =>
    (keymap[id] ?? keys).map((given) => {
      const { key, when = usual } = typeof given === "string" ? { key: given } : given;
      return { command: id, chord: canonical(key, mac), when, inSettings, custom: keymap[id] !== undefined };
    }),
  );
  return all.toSorted((a, b) => Number(a.custom) - Number(b.custom));
}

export function applies({ when, inSettings }: Binding, holds: (context: string) => boolean): boolean {
  return (inSettings || !holds("settingsOpen")) && parseWhen(when)(holds);
}
