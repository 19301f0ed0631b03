import { cloneElement, type HTMLAttributes, type ReactElement, type ReactNode, useState } from "react";
import { type Platform, useWorkbench } from "../workbench.ts";
import { deferred } from "./deferred.tsx";
import type { MenuEntry, MenuPlace, Opened } from "./menu-entry.ts";
import { isTouchScreen, usePhoneParts } from "./touch.ts";

export type { MenuEntry };

export const MenuPopup = deferred(() => import("./menu-popup.tsx"));

interface MenuProps extends MenuPlace {
  entries: () => readonly MenuEntry[];
  /** What the menu is for. A sheet shows this as its title, since it does not open beside its target. */
  title?: () => string | undefined;
  /** The element that opens it. */
  children: ReactElement<HTMLAttributes<HTMLElement>>;
}

function OpenMenu({ title, ...popup }: Omit<MenuProps, "children"> & Opened & { close: () => void }): ReactNode {
  const phone = usePhoneParts();
  return phone && isTouchScreen() ? <phone.ActionSheet title={title} {...popup} /> : <MenuPopup {...popup} />;
}

type Trigger = HTMLAttributes<HTMLElement>;

function buttonTrigger(opened: Opened | undefined, setOpened: (opened: Opened) => void): Trigger {
  return {
    "aria-haspopup": "menu",
    "aria-expanded": opened !== undefined,
    onClick({ currentTarget, detail }) {
      currentTarget.focus();
      setOpened({ anchor: currentTarget, byKeyboard: detail === 0 });
    },
    onKeyDown(event) {
      if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
      event.preventDefault();
      setOpened({ anchor: event.currentTarget, byKeyboard: true });
    },
  };
}

const LONG_PRESS_MS = 500;
const MOVE_TOLERANCE_PX = 10;

function contextTrigger(
  { contextMenu }: Platform,
  entries: MenuProps["entries"],
  setOpened: (opened: Opened) => void,
): Trigger {
  const openAt = (x: number, y: number, byKeyboard: boolean): void =>
    setOpened({ anchor: { getBoundingClientRect: () => new DOMRect(x, y) }, byKeyboard });
  return {
    onContextMenu(event) {
      event.preventDefault();
      const { clientX, clientY, button } = event;
      const drawOwn = (): void => openAt(clientX, clientY, button !== 2);
      if (contextMenu) contextMenu(entries(), clientX, clientY).catch(drawOwn);
      else drawOwn();
    },
    // iOS has no event for a long press.
    onPointerDown({ pointerType, clientX, clientY, currentTarget, target }) {
      // A menu of something inside is drawn elsewhere, but its events bubble here.
      if (pointerType !== "touch" || !currentTarget.contains(target as Node)) return;
      const timer = setTimeout(() => {
        openAt(clientX, clientY, false);
        // Otherwise lifting the finger would count as a click outside the menu.
        addEventListener("touchend", (lifted) => lifted.cancelable && lifted.preventDefault(), {
          once: true,
          passive: false,
        });
      }, LONG_PRESS_MS);
      const press = new AbortController();
      const cancel = ({ type, x, y }: PointerEvent): void => {
        if (type === "pointermove" && Math.hypot(x - clientX, y - clientY) < MOVE_TOLERANCE_PX) return;
        clearTimeout(timer);
        press.abort();
      };
      for (const end of ["pointerup", "pointercancel", "pointermove"] as const)
        addEventListener(end, cancel, { signal: press.signal });
    },
  };
}

/** Opens a menu from its child: on a click, or with `on="context"` on a right click, a long press or the menu key. */
export function Menu({ on, children, ...popup }: MenuProps & { on?: "context" }): ReactNode {
  const [opened, setOpened] = useState<Opened>();
  const { platform } = useWorkbench();
  return (
    <>
      {cloneElement(
        children,
        on ? contextTrigger(platform, popup.entries, setOpened) : buttonTrigger(opened, setOpened),
      )}
      {opened && <OpenMenu {...popup} {...opened} close={() => setOpened(undefined)} />}
    </>
  );
}
