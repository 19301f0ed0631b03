import { useLayoutEffect, useState } from "react";
import { isTouchScreen } from "./touch.ts";

const SETTINGS = ".settings";
const isNowhere = (element: Element | null): boolean => element === null || element === document.body;

/** When the component goes, the focus returns to where it was before, or if that is gone to Settings or the composer. */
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
      // At once, so that no key typed next is lost; and again once what kept the page inert has gone too.
      if (isNowhere(document.activeElement) || document.activeElement?.closest(layer)) giveBack();
      const ifLost = (): unknown => isNowhere(document.activeElement) && giveBack();
      queueMicrotask(ifLost);
      // A press outside closes it first, and only then takes the focus away.
      setTimeout(ifLost);
    };
  }, [opener, layer]);
}
