import { type ReactNode, useEffect, useState } from "react";
import { Store } from "../../machines/client/store.ts";
import { messageOf } from "../../machines/protocol/refusal.ts";
import { useStore } from "../hooks.ts";
import { type ToastOptions, useWorkbench } from "../workbench.ts";
import type { ToastManager, ToastStack } from "./toast-stack.tsx";

/** Unless a toast comes sooner, the stack's code is fetched once the page has been drawn. */
const FETCH_AFTER_MS = 1000;

type Shown = Parameters<ToastManager["add"]>[0];

let manager: ToastManager | undefined;
const early = new Store<readonly Shown[]>([]);

function stackIsReady(ready: ToastManager): void {
  manager = ready;
  for (const shown of early.current) ready.add(shown);
  early.set([]);
}

/** Shows a short message in a corner of the page. The same text again renews its toast. */
export function toast(text: string, { level = "info", action, sticky }: ToastOptions = {}): void {
  const actionProps = action && {
    children: action.label,
    onClick: () => {
      closeToast(text);
      attempt(action.run);
    },
  };
  const shown = {
    id: text,
    description: text,
    type: level,
    timeout: sticky ? 0 : level === "info" && !action ? 5000 : 10_000,
    actionProps,
  };
  if (manager) manager.add(shown);
  else early.set([...early.current.filter(({ id }) => id !== text), shown]);
}

/** Closes the toast with that text. */
export function closeToast(text: string): void {
  manager?.close(text);
  early.set(early.current.filter(({ id }) => id !== text));
}

/** Runs what the user asked for, and says so if it fails. */
export function attempt(work: () => unknown): void {
  (async () => await work())().catch((error: unknown) => toast(messageOf(error), { level: "error" }));
}

export function Toasts(): ReactNode {
  const { platform } = useWorkbench();
  const newest = useStore(early).at(-1)?.id;
  const [Stack, setStack] = useState<typeof ToastStack | "failed">();
  useEffect(() => {
    if (Stack) return undefined;
    const fetchStack = (): void =>
      void import("./toast-stack.tsx").then(
        (loaded) => setStack(() => loaded.ToastStack),
        () => setStack("failed"),
      );
    const timer = setTimeout(fetchStack, newest === undefined ? FETCH_AFTER_MS : 0);
    return () => clearTimeout(timer);
  }, [Stack, newest]);
  if (Stack !== "failed")
    return Stack && <Stack ready={stackIsReady} copy={(text) => attempt(() => platform.copy(text))} />;
  // The host disconnected before the stack's code was loaded.
  return (
    newest !== undefined && (
      <div className="toasts" role="alert">
        <button className="toast surface" onClick={() => early.set([])}>
          {newest}
        </button>
      </div>
    )
  );
}
