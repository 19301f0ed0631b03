import { Dialog as BaseDialog } from "@base-ui/react/dialog";
import { Popover as BasePopover } from "@base-ui/react/popover";
import { X } from "lucide-react";
import { type ReactNode, type RefObject, useRef } from "react";
import { useWorkbench } from "../workbench.ts";
import { Button, IconButton } from "./button.tsx";
import { attempt } from "./toasts.tsx";

export function useCloseOverlay(): () => void {
  const { overlay } = useWorkbench();
  return () => overlay.set(undefined);
}

/** The first field takes the focus, or else the first control after the header. */
function firstControl(popup: RefObject<HTMLElement | null>): HTMLElement | true {
  return (
    popup.current?.querySelector<HTMLElement>("input, textarea") ??
    popup.current?.querySelector<HTMLElement>(".dialog-body button:enabled") ??
    true
  );
}

interface DialogProps {
  title: string;
  /** `picker`: no header, and at the top, so that the field stays put while the list changes length. */
  size?: "small" | "large" | "picker";
  children: ReactNode;
}

/** Show it by putting it into `workbench.overlay`. The focus goes back where it was when it closes. */
export function Dialog({ title, size = "small", children }: DialogProps): ReactNode {
  const close = useCloseOverlay();
  const popup = useRef<HTMLDivElement>(null);
  return (
    <BaseDialog.Root open onOpenChange={close}>
      <BaseDialog.Portal>
        <BaseDialog.Backdrop className="scrim" />
        <BaseDialog.Popup
          ref={popup}
          className="dialog surface"
          data-size={size}
          initialFocus={() => firstControl(popup)}
        >
          <div className={size === "picker" ? "for-readers" : "dialog-head"}>
            <BaseDialog.Title className="cut grow">{title}</BaseDialog.Title>
            {size !== "picker" && <IconButton icon={X} label="Close" onClick={close} />}
          </div>
          <div className="dialog-body">{children}</div>
        </BaseDialog.Popup>
      </BaseDialog.Portal>
    </BaseDialog.Root>
  );
}

export function ConfirmDialog({
  title,
  verb,
  confirm,
  children,
}: {
  title: string;
  verb: string;
  confirm: () => unknown;
  children: ReactNode;
}): ReactNode {
  const close = useCloseOverlay();
  const confirmed = (): void => {
    close();
    attempt(confirm);
  };
  return (
    <Dialog title={title}>
      <p>{children}</p>
      <div className="dialog-actions">
        <Button onClick={close}>Cancel</Button>
        <Button look="danger" onClick={confirmed}>
          {verb}
        </Button>
      </div>
    </Dialog>
  );
}

interface PopoverProps extends Pick<BasePopover.Positioner.Props, "side" | "align"> {
  title: string;
  anchor: Element;
  finalFocus?: BasePopover.Popup.Props["finalFocus"];
  children: ReactNode;
}

/** Like a dialog, but at the control that opened it and without a scrim. On a phone it is a sheet. */
export function Popover({
  title,
  anchor,
  side = "bottom",
  align = "start",
  finalFocus,
  children,
}: PopoverProps): ReactNode {
  const close = useCloseOverlay();
  const popup = useRef<HTMLDivElement>(null);
  return (
    <BasePopover.Root open modal="trap-focus" onOpenChange={close}>
      <BasePopover.Portal>
        <BasePopover.Backdrop className="popover-backdrop" />
        <BasePopover.Positioner
          className="layer popover-place"
          anchor={anchor}
          side={side}
          align={align}
          sideOffset={6}
        >
          <BasePopover.Popup
            ref={popup}
            className="popover surface"
            aria-label={title}
            // Not a button, which the next space typed would press.
            initialFocus={() => popup.current?.querySelector("input") ?? popup.current}
            finalFocus={finalFocus}
          >
            {children}
            <BasePopover.Close className="for-readers" tabIndex={-1}>
              Close
            </BasePopover.Close>
          </BasePopover.Popup>
        </BasePopover.Positioner>
      </BasePopover.Portal>
    </BasePopover.Root>
  );
}
