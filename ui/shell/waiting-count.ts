import { useCallback, useSyncExternalStore } from "react";
import { useSlot } from "../hooks.ts";
import { pages } from "../slots.ts";

/** Returns how many things on kits' pages wait for the user. */
export function useWaitingCount(): number {
  const listed = useSlot(pages);
  const subscribe = useCallback(
    (listener: () => void) => {
      const stops = listed.map(({ count }) => count?.subscribe(listener));
      return () => stops.forEach((stop) => stop?.());
    },
    [listed],
  );
  return useSyncExternalStore(subscribe, () => listed.reduce((sum, { count }) => sum + (count?.current ?? 0), 0));
}
