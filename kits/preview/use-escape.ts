import { type RefObject, useEffectEvent, useLayoutEffect } from "react";

/** While this is mounted, Escape anywhere in the panel calls `cancel`, and neither closes the panel nor reaches the page. */
export function useEscape(inside: RefObject<HTMLElement | null>, cancel: () => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.key !== "Escape" || event.isComposing) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    cancel();
  });
  useLayoutEffect(() => {
    const panel = inside.current?.closest<HTMLElement>("[data-keys]");
    const listener = (event: KeyboardEvent): void => onKeyDown(event);
    panel?.addEventListener("keydown", listener, true);
    return () => panel?.removeEventListener("keydown", listener, true);
  }, [inside]);
}
