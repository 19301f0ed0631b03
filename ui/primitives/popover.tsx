import { Drawer } from "@base-ui/react/drawer";
import { Popover as BasePopover } from "@base-ui/react/popover";
import { type ReactNode, useRef } from "react";
import { useStore } from "../hooks.ts";
import { useWorkbench } from "../workbench.ts";
import { useFocusReturn } from "./focus-return.ts";

interface SheetProps {
  title: string;
  className?: string;
  children: ReactNode;
}

/** Rises from the bottom edge, and closes on a pull down. Show it by putting it into `workbench.overlay`. */
export function Sheet({ title, className = "", children }: SheetProps): ReactNode {
  const { close } = useWorkbench().overlay;
  const popup = useRef<HTMLDivElement>(null);
  useFocusReturn("[role=dialog]");
  return (
    <Drawer.Root open onOpenChange={close}>
      <Drawer.Portal>
        <Drawer.Backdrop className="scrim" />
        <Drawer.Viewport className="sheet-place">
          <Drawer.Popup
            ref={popup}
            className={`sheet surface ${className}`}
            aria-label={title}
            initialFocus={() => !popup.current?.contains(document.activeElement) && popup.current}
            finalFocus={false}
          >
            <Drawer.Close className="sheet-handle" aria-label="Close" />
            {children}
          </Drawer.Popup>
        </Drawer.Viewport>
      </Drawer.Portal>
    </Drawer.Root>
  );
}

interface PopoverProps extends SheetProps, Pick<BasePopover.Positioner.Props, "side" | "align"> {
  anchor: Element;
}

function Anchored({
  title,
  anchor,
  side = "bottom",
  align = "start",
  className = "",
  children,
}: PopoverProps): ReactNode {
  const { close } = useWorkbench().overlay;
  const popup = useRef<HTMLDivElement>(null);
  useFocusReturn("[role=dialog]");
  return (
    <BasePopover.Root open modal="trap-focus" onOpenChange={close}>
      <BasePopover.Portal>
        <BasePopover.Backdrop className="popover-backdrop" />
        <BasePopover.Positioner
          className="layer"
          anchor={anchor}
          side={side}
          align={align}
          sideOffset={6}
          collisionPadding={8}
        >
          <BasePopover.Popup
            ref={popup}
            className={`popover surface ${className}`}
            aria-label={title}
            // The focus must not go to a button, which the next typed space would press.
            initialFocus={() => popup.current?.querySelector("input") ?? popup.current}
            finalFocus={false}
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

/** Like a dialog, but at the control that opened it and without a scrim. On a compact client it is a sheet. */
export function Popover(props: PopoverProps): ReactNode {
  return useStore(useWorkbench().profile) === "compact" ? <Sheet {...props} /> : <Anchored {...props} />;
}
