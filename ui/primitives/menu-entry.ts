import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Access } from "../../machines/protocol/actor.ts";

/** An item, submenu or separator of a menu. */
export type MenuEntry =
  | "separator"
  | {
      readonly label: string;
      readonly icon?: LucideIcon;
      readonly hint?: ReactNode;
      /** Makes it one choice of several, or with `toggles` a switch of its own. */
      readonly checked?: boolean;
      readonly toggles?: boolean;
      readonly disabled?: boolean;
      /** On a device with less access it is disabled, and says why. */
      readonly needs?: Access;
      readonly danger?: boolean;
      readonly run?: () => unknown;
      readonly entries?: readonly MenuEntry[];
    };

export interface MenuPlace {
  readonly side?: "top" | "bottom";
  readonly align?: "start" | "end";
}

export interface Opened {
  readonly anchor: Element | { getBoundingClientRect(): DOMRect };
  readonly byKeyboard: boolean;
}
