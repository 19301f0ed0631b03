import { Dialog as BaseDialog } from "@base-ui/react/dialog";
import { X } from "lucide-react";
import { type ComponentProps, type MouseEventHandler, type ReactNode, type RefObject, useRef } from "react";
import { useWorkbench } from "../workbench.ts";
import { Button } from "./button.tsx";
import { useFocusReturn } from "./focus-return.ts";
import { attempt } from "./toasts.tsx";
import { usePhoneParts } from "./touch.ts";

/** The first field takes the focus, or else the first control after the header, or else the dialog itself. */
function firstControl(popup: RefObject<HTMLElement | null>): HTMLElement | true {
  return (
    popup.current?.querySelector<HTMLElement>("input, textarea, [data-first-focus]") ??
    popup.current?.querySelector<HTMLElement>(".dialog-body button:enabled") ??
    popup.current ??
    true
  );
}

interface DialogProps {
  title: string;
  /** `picker`: no header, and at the top, so that the field stays put while the list changes length. */
  size?: "small" | "large" | "picker";
  /** Needed for a dialog that is not in `workbench.overlay`, or that has more to do when it is dismissed. */
  onDismiss?: () => void;
  /** Makes it a question, whose text is the children. This runs if the user chooses the button that `verb` names. */
  confirm?: () => unknown;
  verb?: string;
  /** A paragraph each, below the question's text. */
  notes?: readonly string[];
  children: ReactNode;
}

/** A modal dialog. Show it by putting it into `workbench.overlay`. The focus goes back where it was when it closes. */
export function Dialog({ title, size = "small", onDismiss, confirm, verb, notes, children }: DialogProps): ReactNode {
  const { overlay } = useWorkbench();
  const close = (): void => (onDismiss ?? overlay.close)();
  const popup = useRef<HTMLDivElement>(null);
  const phone = usePhoneParts();
  useFocusReturn("[role=dialog]");
  const confirmed = (): void => {
    overlay.close();
    attempt(() => confirm?.());
  };
  const question = confirm && (
    <>
      <p>{children}</p>
      {notes?.map((note) => (
        <p key={note}>{note}</p>
      ))}
      <Actions verb={verb} look="danger" onCancel={close} onClick={confirmed} />
    </>
  );
  return (
    <BaseDialog.Root open onOpenChange={close}>
      <BaseDialog.Portal>
        <BaseDialog.Backdrop className="scrim" />
        <BaseDialog.Popup
          ref={popup}
          className="dialog surface"
          data-size={size}
          initialFocus={() => firstControl(popup)}
          finalFocus={false}
          // The dialog takes the focus back whenever a control in it is removed, as between the steps of a flow.
          onFocus={({ target }) =>
            target === popup.current && target.querySelector<HTMLElement>("[data-takes-focus]")?.focus()
          }
        >
          {phone && <phone.Grip close={close} />}
          <div className={size === "picker" ? "for-readers" : "dialog-head"}>
            <BaseDialog.Title className="cut grow">{title}</BaseDialog.Title>
            {size !== "picker" && <Button icon={X} label="Close" onClick={close} />}
          </div>
          <div className="dialog-body">{question ?? children}</div>
        </BaseDialog.Popup>
      </BaseDialog.Portal>
    </BaseDialog.Root>
  );
}

interface ActionsProps extends ComponentProps<typeof Button> {
  /** The text of the main button, which takes the other props. Without `onClick`, it submits the form. */
  verb?: ReactNode;
  /** Another text for Cancel, or `false` to leave it out. */
  cancel?: string | boolean;
  onCancel?: MouseEventHandler;
}

function Actions({ verb, cancel = true, onCancel, children, ...main }: ActionsProps): ReactNode {
  const { close } = useWorkbench().overlay;
  return (
    <div className="dialog-actions">
      {children}
      {cancel && <Button onClick={onCancel ?? close}>{cancel === true ? "Cancel" : cancel}</Button>}
      {verb && (
        <Button look="primary" type={main.onClick ? "button" : "submit"} {...main}>
          {verb}
        </Button>
      )}
    </div>
  );
}

/** The row that ends a dialog: its children, Cancel, and a button with the text `verb` that takes the other props. */
Dialog.Actions = Actions;
