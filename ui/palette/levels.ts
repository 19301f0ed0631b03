// The palette's submenus. The code for their rows is fetched when one opens.
import { type PreferenceKey, PREFERENCES } from "../../machines/client/device/preferences.ts";
import type { PaletteMenu } from "./slots.ts";

const threadRows = () => import("./thread-rows.tsx");
const choiceRows = () => import("./choice-rows.tsx");

export function threadLevel(title: string, name: keyof Awaited<ReturnType<typeof threadRows>>): PaletteMenu {
  return { title, rows: async (workbench, query) => (await threadRows())[name](workbench, query) };
}

export function choiceLevel(title: string, name: "details" | "models" | "thinkingLevels" | "runtimes"): PaletteMenu {
  return { title, rows: async (workbench, query) => (await choiceRows())[name](workbench, query) };
}

export function preferenceLevel(key: PreferenceKey): PaletteMenu {
  return {
    title: PREFERENCES[key].title,
    rows: async (workbench, query) => (await choiceRows()).preference(workbench, query, key),
  };
}
