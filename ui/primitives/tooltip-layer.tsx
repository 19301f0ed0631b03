import { Tooltip } from "@base-ui/react/tooltip";
import { type ReactNode, useEffect, useState } from "react";
import { isTouchScreen } from "./touch.ts";

const HOVER_DELAY_MS = 600;
/** Within this long of the last tooltip, the next shows at once. */
const GROUP_MS = 400;

function ownerOf({ target }: Event): HTMLElement | undefined {
  return (
    (target instanceof Element && target.closest<HTMLElement>("[data-tooltip]:not([aria-expanded=true])")) || undefined
  );
}

/** One tooltip serves every element with `data-tooltip`, so that buttons cost nothing until they are hovered. */
export default function TooltipLayer(): ReactNode {
  const [anchor, setAnchor] = useState<HTMLElement>();

  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    let pointed: HTMLElement | undefined;
    let shownUntil = -Infinity;
    const point = (element: HTMLElement | undefined, restMs = HOVER_DELAY_MS): void => {
      if (element === pointed) return;
      pointed = element;
      clearTimeout(timer);
      shownUntil = Math.min(shownUntil, performance.now());
      setAnchor(undefined);
      if (!element) return;
      const show = (): void => {
        shownUntil = Infinity;
        setAnchor(element);
      };
      timer = setTimeout(show, performance.now() - shownUntil < GROUP_MS ? 0 : restMs);
    };

    // This code is loaded late, so the pointer may already be on an element. A tapped one stays hovered.
    if (!isTouchScreen()) point(document.querySelector<HTMLElement>("[data-tooltip]:hover") ?? undefined);
    const listening = new AbortController();
    const options = { signal: listening.signal, capture: true, passive: true };
    addEventListener("pointerover", (event) => event.pointerType === "mouse" && point(ownerOf(event)), options);
    const hasKeyboardFocus = (event: Event): unknown => !isTouchScreen() && ownerOf(event)?.matches(":focus-visible");
    addEventListener("focusin", (event) => hasKeyboardFocus(event) && point(ownerOf(event)), options);
    // A finger cannot hover over a locked button to learn why it is locked.
    addEventListener("click", (event) => ownerOf(event)?.ariaDisabled === "true" && point(ownerOf(event), 0), options);
    for (const type of ["pointerdown", "keydown", "focusout", "wheel"])
      addEventListener(type, () => point(undefined), options);
    return () => {
      listening.abort();
      clearTimeout(timer);
    };
  }, []);

  if (!anchor?.isConnected) return null;
  return (
    <Tooltip.Root open>
      <Tooltip.Portal>
        <Tooltip.Positioner className="layer tooltip-place" anchor={anchor} sideOffset={6}>
          <Tooltip.Popup className="tooltip surface" aria-hidden>
            {anchor.dataset.tooltip}
          </Tooltip.Popup>
        </Tooltip.Positioner>
      </Tooltip.Portal>
    </Tooltip.Root>
  );
}
