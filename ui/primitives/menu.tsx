import { ContextMenu as BaseContextMenu } from "@base-ui/react/context-menu";
import { Menu as BaseMenu } from "@base-ui/react/menu";
import { Check, ChevronRight, type LucideIcon } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { attempt } from "./toasts.tsx";

export type MenuEntry =
  | "separator"
  | {
      readonly label: string;
      readonly icon?: LucideIcon;
      readonly hint?: string;
      /** Makes it one choice of several. */
      readonly checked?: boolean;
      readonly disabled?: boolean;
      readonly danger?: boolean;
      readonly run?: () => unknown;
      readonly entries?: readonly MenuEntry[];
    };

type Placement = Pick<BaseMenu.Positioner.Props, "side" | "align">;

function Entry({ entry }: { entry: MenuEntry }): ReactNode {
  if (entry === "separator") return <BaseMenu.Separator className="menu-separator" />;
  const { label, icon: Icon, hint, checked, disabled, danger, run, entries } = entry;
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
        <Popup name={label} entries={() => entries} />
      </BaseMenu.SubmenuRoot>
    );
  }
  const choice = checked !== undefined && { role: "menuitemradio", "aria-checked": checked };
  return (
    <BaseMenu.Item
      className="menu-item"
      label={label}
      disabled={disabled}
      data-danger={danger}
      onClick={() => run && attempt(run)}
      {...choice}
    >
      {content}
      {choice && <Check visibility={checked ? "visible" : "hidden"} />}
    </BaseMenu.Item>
  );
}

/** A component of its own, so that the entries are made only when the menu opens. */
function Entries({ entries }: { entries: () => readonly MenuEntry[] }): ReactNode {
  return entries().map((entry, index) => <Entry key={entry === "separator" ? index : entry.label} entry={entry} />);
}

/** It is drawn outside the page's landmarks, so it gets one of its own. */
function Popup({
  entries,
  name = "Menu",
  ...placement
}: Placement & { name?: string; entries: () => readonly MenuEntry[] }): ReactNode {
  return (
    <BaseMenu.Portal render={<section aria-label={name} />}>
      <BaseMenu.Positioner className="layer" sideOffset={4} {...placement}>
        <BaseMenu.Popup className="menu surface">
          <Entries entries={entries} />
        </BaseMenu.Popup>
      </BaseMenu.Positioner>
    </BaseMenu.Portal>
  );
}

interface MenuProps extends Placement {
  entries: () => readonly MenuEntry[];
  /** The button that opens it. */
  children: ReactElement;
}

export function Menu({ children, align = "start", ...popup }: MenuProps): ReactNode {
  return (
    <BaseMenu.Root>
      <BaseMenu.Trigger render={children} />
      <Popup align={align} {...popup} />
    </BaseMenu.Root>
  );
}

/** Opens on a right click, a long press or the menu key. */
export function ContextMenu({ entries, children }: Pick<MenuProps, "entries" | "children">): ReactNode {
  return (
    <BaseContextMenu.Root>
      <BaseContextMenu.Trigger render={children} />
      <Popup entries={entries} />
    </BaseContextMenu.Root>
  );
}
