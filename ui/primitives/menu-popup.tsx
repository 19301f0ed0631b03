import { Menu as BaseMenu } from "@base-ui/react/menu";
import { Check, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import { lockOf, useLock } from "../access.ts";
import { useWorkbench } from "../workbench.ts";
import { useFocusReturn } from "./focus-return.ts";
import type { MenuEntry, MenuPlace, Opened } from "./menu-entry.ts";
import { attempt } from "./toasts.tsx";

/** While a choice closes the whole menu, a submenu must not take the focus back to its own entry. */
let choosing = false;

function Entry({ entry, close }: { entry: MenuEntry; close: () => void }): ReactNode {
  const lock = useLock((entry !== "separator" && entry.needs) || "read");
  if (entry === "separator") return <BaseMenu.Separator className="menu-separator" />;
  const { label, icon: Icon, hint, checked, toggles, danger, run, entries } = entry;
  const disabled = lock !== undefined || entry.disabled;
  const content = (
    <>
      {Icon && <Icon />}
      <span className="cut grow">{label}</span>
      {hint && <kbd>{hint}</kbd>}
    </>
  );
  if (entries) {
    return (
      <BaseMenu.SubmenuRoot>
        <BaseMenu.SubmenuTrigger className="menu-item" label={label} disabled={disabled}>
          {content}
          <ChevronRight />
        </BaseMenu.SubmenuTrigger>
        <Popup name={label} entries={entries} close={close} />
      </BaseMenu.SubmenuRoot>
    );
  }
  const choice = checked !== undefined && {
    role: toggles ? "menuitemcheckbox" : "menuitemradio",
    "aria-checked": checked,
  };
  const choose = (): void => {
    // The menu closes first, so that a dialog which it opens knows where to return the focus.
    choosing = true;
    flushSync(close);
    setTimeout(() => (choosing = false));
    if (run) attempt(run);
  };
  return (
    <BaseMenu.Item
      className="menu-item"
      label={label}
      disabled={disabled}
      data-danger={danger}
      onClick={choose}
      {...choice}
    >
      {content}
      {choice && <Check visibility={checked ? "visible" : "hidden"} />}
    </BaseMenu.Item>
  );
}

interface PopupProps extends MenuPlace, Partial<Opened> {
  name: string;
  entries: readonly MenuEntry[];
  close: () => void;
}

/** It is drawn outside the page's landmarks, so it is one of its own. */
function Popup({ name, entries, close, byKeyboard, ...placement }: PopupProps): ReactNode {
  const workbench = useWorkbench();
  const lock = entries.map((entry) => entry !== "separator" && lockOf(workbench, entry.needs ?? "read")).find(Boolean);
  const isRoot = placement.anchor !== undefined;
  const [focusFirst] = useState(() => (popup: HTMLElement | null) => {
    const first = byKeyboard && popup?.querySelector<HTMLElement>("[role^=menuitem]:not([data-disabled])");
    if (isRoot) queueMicrotask(() => (first || popup)?.focus({ preventScroll: true }));
  });
  return (
    <BaseMenu.Portal>
      <BaseMenu.Positioner className="layer" role="region" aria-label={name} sideOffset={4} {...placement}>
        <BaseMenu.Popup
          ref={focusFirst}
          className="menu surface"
          onKeyDownCapture={(event) => {
            if (event.key !== "Tab") return;
            event.preventDefault();
            event.stopPropagation();
            close();
          }}
          finalFocus={() => !isRoot && !choosing}
          {...(isRoot && { "aria-label": name })}
        >
          {entries.map((entry, index) => (
            <Entry key={entry === "separator" ? index : entry.label} entry={entry} close={close} />
          ))}
          {lock && (
            <BaseMenu.Item className="menu-note" disabled>
              {lock}
            </BaseMenu.Item>
          )}
        </BaseMenu.Popup>
      </BaseMenu.Positioner>
    </BaseMenu.Portal>
  );
}

export interface MenuPopupProps extends MenuPlace, Opened {
  entries: () => readonly MenuEntry[];
  close: () => void;
}

export default function MenuPopup({ entries, close, align = "start", ...place }: MenuPopupProps): ReactNode {
  useFocusReturn("[role=menu]");
  return (
    <BaseMenu.Root open onOpenChange={(open, { reason }) => !open && reason !== "sibling-open" && close()}>
      <Popup name="Menu" entries={entries()} close={close} align={align} {...place} />
    </BaseMenu.Root>
  );
}
