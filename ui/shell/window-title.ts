import { useEffect } from "react";
import { useWaitingCount } from "./waiting-count.ts";

/** Names the window or the browser's tab. The name starts with how many things wait for the user, if any do. */
export function useWindowTitle(title: string): void {
  const waiting = useWaitingCount();
  useEffect(() => {
    document.title = waiting > 0 ? `(${waiting}) ${title}` : title;
  }, [waiting, title]);
}
