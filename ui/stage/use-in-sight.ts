import { createContext, use, useSyncExternalStore } from "react";
import { useStore } from "../hooks.ts";
import { useWorkbench } from "../workbench.ts";

export const PaneInFront = createContext(true);

function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

/** Whether someone can see this panel or tab. It stays mounted behind another, under Settings and in a hidden window. */
export function useInSight(): boolean {
  const isCovered = useStore(useWorkbench().settingsRoute, (route) => route !== undefined);
  const isHidden = useSyncExternalStore(onVisibilityChange, () => document.hidden);
  return use(PaneInFront) && !isCovered && !isHidden;
}
