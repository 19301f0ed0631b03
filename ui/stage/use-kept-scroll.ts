import { type RefCallback, useCallback } from "react";

const KEPT = 200;
const positions = new Map<string, { top: number; left: number }>();

/** Remembers the scroll position of an element or of its scrolling child, until `key` changes. */
export function useKeptScroll(key: string): RefCallback<HTMLElement> {
  return useCallback(
    (element) => {
      const scroller = element?.querySelector("pre");
      if (!scroller) return undefined;
      const left = positions.get(key);
      if (left) scroller.scrollTo(left);
      const note = (): void => {
        positions.delete(key);
        positions.set(key, { top: scroller.scrollTop, left: scroller.scrollLeft });
        for (const old of positions.keys()) if (positions.size > KEPT) positions.delete(old);
      };
      scroller.addEventListener("scroll", note, { passive: true });
      return () => scroller.removeEventListener("scroll", note);
    },
    [key],
  );
}
