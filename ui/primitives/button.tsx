import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

interface ButtonProps extends ComponentProps<"button"> {
  look?: "plain" | "primary" | "danger" | "ghost" | "pill";
  icon?: LucideIcon;
}

export function Button({ look = "plain", icon: Icon, className = "", children, ...rest }: ButtonProps): ReactNode {
  return (
    <button type="button" className={`button button-${look} ${className}`} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

interface IconButtonProps extends ComponentProps<"button"> {
  icon: LucideIcon;
  /** Its accessible name, and its tooltip unless `tooltip` says more. */
  label: string;
  tooltip?: string;
}

export function IconButton({
  icon: Icon,
  label,
  tooltip = label,
  className = "",
  ...rest
}: IconButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={`button button-ghost button-icon ${className}`}
      aria-label={label}
      data-tooltip={tooltip}
      {...rest}
    >
      <Icon />
    </button>
  );
}
