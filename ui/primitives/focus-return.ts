import { useLayoutEffect, useState } from "react";
import { isTouchScreen } from "./touch.ts";

const SETTINGS = ".settings";
const isNowhere = (element: Element | null): boolean => element === null || element === document.body;

/** On unmount, the focus returns to where it was, or to Settings or the composer if that element is gone. */
export function useFocusReturn(layer: string): void {
  const [opener] = useState(() => document.activeElement);
  useLayoutEffect(() => {
    const giveBack = (): void => {
      if (opener instanceof HTMLElement && opener.isConnected && !isNowhere(opener))
        opener.focus({ preventScroll: true });
      else if (layer !== SETTINGS && document.querySelector(SETTINGS))
        document.querySelector<HTMLElement>(SETTINGS)?.focus();
      else if (!isTouchScreen()) document.querySelector<HTMLElement>("[data-default-focus]")?.focus();
    };
    return () => {
      // This runs at once, so that the next key is not lost, and again once the page is no longer inert.
      if (isNowhere(document.activeElement) || document.activeElement?.closest(layer)) giveBack();
      const ifLost = (): unknown => isNowhere(document.activeElement) && giveBack();
      queueMicrotask(ifLost);
      // A press outside closes it first, and only then takes the focus away.
      setTimeout(ifLost);
    };
  }, [opener, layer]);
}
