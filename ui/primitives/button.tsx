import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import type { Access } from "../../machines/protocol/actor.ts";
import { useLock } from "../access.ts";

/** The button is not `disabled`, so that the keyboard and the pointer can still reach the reason. */
function useLockedProps(needs: Access = "read"): ComponentProps<"button"> | undefined {
  const lock = useLock(needs);
  if (!lock) return undefined;
  const told = { "data-tooltip": lock, "aria-description": lock };
  return { ...told, "aria-disabled": true, type: "button", onClick: (event) => event.stopPropagation() };
}

interface ButtonProps extends ComponentProps<"button"> {
  look?: "plain" | "primary" | "danger" | "ghost" | "pill";
  icon?: LucideIcon;
  /** For a button that shows only its icon: its accessible name, and its tooltip unless `tooltip` says more. */
  label?: string;
  tooltip?: string;
  /** On a device with less access it is disabled, and its tooltip says why. */
  needs?: Access;
}

/** A button with a text, an icon or both. One that has only an icon takes a `label`. */
export function Button({
  label,
  look = label === undefined ? "plain" : "ghost",
  icon: Icon,
  tooltip = label,
  className = "",
  children,
  needs,
  ...rest
}: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={`button button-${look} ${label === undefined ? "" : "button-icon "}${className}`}
      aria-label={label}
      data-tooltip={tooltip}
      {...rest}
      {...useLockedProps(needs)}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}
