import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import type { Access } from "../../machines/protocol/actor.ts";
import { useLock } from "../access.ts";

interface GuardedProps extends ComponentProps<"button"> {
  /** On a device with less access it is disabled, and its tooltip says why. */
  needs?: Access;
}

/** The button is not `disabled`, so that the keyboard and the pointer can still reach the reason. */
function useLockedProps(needs: Access = "read"): ComponentProps<"button"> | undefined {
  const lock = useLock(needs);
  if (!lock) return undefined;
  const told = { "data-tooltip": lock, "aria-description": lock };
  return { ...told, "aria-disabled": true, type: "button", onClick: (event) => event.stopPropagation() };
}

interface ButtonProps extends GuardedProps {
  look?: "plain" | "primary" | "danger" | "ghost" | "pill";
  icon?: LucideIcon;
}

/** A button with a text, and optionally an icon. */
export function Button({
  look = "plain",
  icon: Icon,
  className = "",
  children,
  needs,
  ...rest
}: ButtonProps): ReactNode {
  return (
    <button type="button" className={`button button-${look} ${className}`} {...rest} {...useLockedProps(needs)}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

interface IconButtonProps extends GuardedProps {
  icon: LucideIcon;
  /** Its accessible name, and its tooltip unless `tooltip` says more. */
  label: string;
  tooltip?: string;
}

/** A button that shows only an icon, with its label as a tooltip. */
export function IconButton({
  icon: Icon,
  label,
  tooltip = label,
  className = "",
  needs,
  ...rest
}: IconButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={`button button-ghost button-icon ${className}`}
      aria-label={label}
      data-tooltip={tooltip}
      {...rest}
      {...useLockedProps(needs)}
    >
      <Icon />
    </button>
  );
}
