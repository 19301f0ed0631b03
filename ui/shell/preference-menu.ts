import { type PreferenceKey, PREFERENCES } from "../../machines/client/preferences.ts";
import type { Store } from "../../machines/client/store.ts";
import { formatChord } from "../format.ts";
import type { MenuEntry } from "../primitives/menu.tsx";
import type { Workbench } from "../workbench.ts";

export function preferenceMenu({ preferences }: Workbench, key: PreferenceKey): MenuEntry {
  const store: Store<string> = preferences[key];
  const entries = Object.entries<string>(PREFERENCES[key].options).map(([value, label]) => ({
    label: label.replace("Mod+Enter", formatChord("mod+enter")),
    checked: store.current === value,
    run: () => store.set(value),
  }));
  return { label: PREFERENCES[key].title, entries };
}
