import { useEffect, useState } from "react";
import { useThreadWatch } from "../threads/use-thread-watch.ts";

const GATHER_MS = 400;
const revisionListeners = new Set<() => void>();

/** Announces that this page has changed a project's files, so that every view of them reloads. */
export function reviseWork(): void {
  for (const revise of revisionListeners) revise();
}

/** A number that grows when the project's files may have changed: as the thread works, or the window gets the focus. */
export function useWorkRevision(thread: string): number {
  const watch = useThreadWatch(thread);
  const [revision, setRevision] = useState(0);
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const grow = (): void => {
      clearTimeout(timer);
      timer = undefined;
      setRevision((before) => before + 1);
    };
    const soon = (): void => void (timer ??= setTimeout(grow, GATHER_MS));
    const stop = watch?.subscribe((event) => event?.type !== "text-added" && soon());
    addEventListener("focus", soon);
    revisionListeners.add(grow);
    return () => {
      clearTimeout(timer);
      stop?.();
      revisionListeners.delete(grow);
      removeEventListener("focus", soon);
    };
  }, [watch]);
  return revision;
}
