import { Drawer } from "@base-ui/react/drawer";
import { Check, ChevronLeft, ChevronRight } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { lockOf, useLock } from "../access.ts";
import { useFocusReturn } from "../primitives/focus-return.ts";
import type { MenuEntry } from "../primitives/menu-entry.ts";
import { attempt } from "../primitives/toasts.tsx";
import type { ActionSheetProps } from "../primitives/touch.ts";
import { useWorkbench } from "../workbench.ts";
import { openMenu } from "./phone-path.ts";

type Entry = Exclude<MenuEntry, string>;

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  const items = [...event.currentTarget.querySelectorAll<HTMLElement>("button:enabled")];
  const at = items.indexOf(event.target as HTMLElement);
  items.at((at < 0 && step < 0 ? -1 : at + step) % items.length)?.focus();
  event.preventDefault();
  event.stopPropagation();
}

function Item({ entry, choose }: { entry: Entry; choose: () => void }): ReactNode {
  const { label, icon: Icon, hint, checked, toggles, danger, entries } = entry;
  const disabled = useLock(entry.needs ?? "read") !== undefined || entry.disabled;
  return (
    <button
      type="button"
      className="menu-item"
      role={checked === undefined ? "menuitem" : toggles ? "menuitemcheckbox" : "menuitemradio"}
      aria-checked={checked}
      aria-haspopup={entries && "menu"}
      disabled={disabled}
      data-disabled={disabled || undefined}
      data-danger={danger || undefined}
      onClick={choose}
    >
      {Icon && <Icon />}
      <span className="cut grow">{label}</span>
      {hint && <kbd>{hint}</kbd>}
      {checked && <Check />}
      {entries && <ChevronRight />}
    </button>
  );
}

/** A menu within the thumb's reach. A submenu takes its place. */
export function ActionSheet({ title, entries, close }: ActionSheetProps): ReactNode {
  const workbench = useWorkbench();
  const [entered, setEntered] = useState<readonly Entry[]>([]);
  const menu = useRef<HTMLDivElement>(null);
  useFocusReturn(".action-sheet");
  const dismiss = useEffectEvent(close);
  useEffect(() => {
    openMenu.set(() => dismiss());
    return () => openMenu.set(undefined);
  }, []);

  const enter = (levels: readonly Entry[]): void => {
    menu.current?.focus();
    setEntered(levels);
  };
  const choose = (entry: Entry): void => {
    if (entry.entries) return enter([...entered, entry]);
    // The sheet closes first, so that a dialog which it opens knows where to return the focus.
    flushSync(close);
    if (entry.run) attempt(entry.run);
  };
  const level = entered.at(-1);
  const name = title?.();
  const shown = level?.entries ?? entries();
  const lock = shown.map((entry) => entry !== "separator" && lockOf(workbench, entry.needs ?? "read")).find(Boolean);
  return (
    <Drawer.Root open onOpenChange={close}>
      <Drawer.Portal>
        <Drawer.Backdrop className="scrim" forceRender />
        <Drawer.Viewport className="sheet-place">
          <Drawer.Popup
            className="sheet surface action-sheet"
            aria-label={name ?? "Menu"}
            initialFocus={menu}
            finalFocus={false}
          >
            <Drawer.Close className="sheet-handle" aria-label="Close" />
            {name && !level && <p className="sheet-title cut">{name}</p>}
            <div ref={menu} role="menu" aria-label={level?.label ?? "Menu"} tabIndex={-1} onKeyDown={moveFocus}>
              {level && (
                <Item entry={{ label: level.label, icon: ChevronLeft }} choose={() => enter(entered.slice(0, -1))} />
              )}
              {[...(level ? ["separator" as const] : []), ...shown].map((entry, at) =>
                entry === "separator" ? (
                  <div key={at} className="menu-separator" role="separator" />
                ) : (
                  <Item key={entry.label} entry={entry} choose={() => choose(entry)} />
                ),
              )}
            </div>
            {lock && <p className="sheet-note caption">{lock}</p>}
          </Drawer.Popup>
        </Drawer.Viewport>
      </Drawer.Portal>
    </Drawer.Root>
  );
}
