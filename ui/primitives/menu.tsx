import { cloneElement, type HTMLAttributes, type ReactElement, type ReactNode, useState } from "react";
import { useWorkbench } from "../workbench.ts";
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

/** Opens a menu from the button that is its child. */
export function Menu({ children, ...popup }: MenuProps): ReactNode {
  const [opened, setOpened] = useState<Opened>();
  return (
    <>
      {cloneElement(children, {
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
      })}
      {opened && <OpenMenu {...popup} {...opened} close={() => setOpened(undefined)} />}
    </>
  );
}

const LONG_PRESS_MS = 500;
const MOVE_TOLERANCE_PX = 10;

/** Opens a menu on a right click, a long press or the menu key. */
export function ContextMenu({ children, ...menu }: Pick<MenuProps, "entries" | "title" | "children">): ReactNode {
  const [opened, setOpened] = useState<Opened>();
  const { contextMenu } = useWorkbench().platform;
  const openAt = (x: number, y: number, byKeyboard: boolean): void =>
    setOpened({ anchor: { getBoundingClientRect: () => new DOMRect(x, y) }, byKeyboard });
  return (
    <>
      {cloneElement(children, {
        onContextMenu(event) {
          event.preventDefault();
          const { clientX, clientY, button } = event;
          const drawOwn = (): void => openAt(clientX, clientY, button !== 2);
          if (contextMenu) contextMenu(menu.entries(), clientX, clientY).catch(drawOwn);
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
      })}
      {opened && <OpenMenu {...menu} {...opened} close={() => setOpened(undefined)} />}
    </>
  );
}
