import { Toast } from "@base-ui/react/toast";
import { Copy, X } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Button } from "./button.tsx";
import { CodeSpans, type Level, LEVEL_ICONS } from "./feedback.tsx";

export type ToastManager = ReturnType<typeof Toast.createToastManager>;

const manager = Toast.createToastManager<object>();

interface StackProps {
  readonly copy: (text: string) => void;
  /** Called once toasts can be added. */
  readonly ready: (manager: ToastManager) => void;
}

function ToastList({ copy }: Pick<StackProps, "copy">): ReactNode {
  return Toast.useToastManager().toasts.map((shown) => {
    const Icon = LEVEL_ICONS[shown.type as Level];
    return (
      <Toast.Root key={shown.id} toast={shown} className="toast surface" aria-label={shown.id}>
        <Icon />
        <Toast.Description className="grow">
          <CodeSpans text={shown.id} />
        </Toast.Description>
        <div className="toast-actions">
          <Toast.Action className="button button-plain" />
          {shown.type === "error" && <Button icon={Copy} label="Copy the message" onClick={() => copy(shown.id)} />}
        </div>
        <Toast.Close className="button button-ghost button-icon" aria-label="Dismiss" aria-hidden={false}>
          <X />
        </Toast.Close>
      </Toast.Root>
    );
  });
}

/** Tells the sidebar and the list of Settings how much room to leave, if the stack lies over them. */
function reportHeight(stack: HTMLElement | null): (() => void) | undefined {
  if (!stack) return undefined;
  const observer = new ResizeObserver(() => {
    const height = stack.offsetHeight > 0 ? `calc(${stack.offsetHeight}px + var(--space-5))` : "";
    document.documentElement.style.setProperty("--toasts", height);
  });
  observer.observe(stack);
  return () => observer.disconnect();
}

export function ToastStack({ copy, ready }: StackProps): ReactNode {
  useEffect(() => ready(manager), [ready]);
  return (
    <Toast.Provider toastManager={manager} limit={3}>
      <Toast.Portal>
        <Toast.Viewport ref={reportHeight} className="toasts">
          <ToastList copy={copy} />
        </Toast.Viewport>
      </Toast.Portal>
    </Toast.Provider>
  );
}
