// What the primitives draw differently on a phone. The parts themselves are loaded only where they are needed.
import type { ComponentType } from "react";
import { Store } from "../../machines/client/store.ts";
import { useStore } from "../hooks.ts";
import { useWorkbench } from "../workbench.ts";
import type { MenuEntry } from "./menu-entry.ts";

export interface ActionSheetProps {
  title?: () => string | undefined;
  entries: () => readonly MenuEntry[];
  close: () => void;
}

interface PhoneParts {
  readonly ActionSheet: ComponentType<ActionSheetProps>;
  readonly Grip: ComponentType<{ close: () => void }>;
}

export const phoneParts = new Store<PhoneParts | undefined>(undefined);

/** Returns nothing unless the page has a phone's form. */
export function usePhoneParts(): PhoneParts | undefined {
  const parts = useStore(phoneParts);
  return useStore(useWorkbench().form) === "phone" ? parts : undefined;
}

export function isTouchScreen(): boolean {
  return matchMedia("(pointer: coarse)").matches;
}
