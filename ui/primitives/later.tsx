import { type ReactNode, useDeferredValue } from "react";

/** Mounts its children after the first paint. Use it for controls that take no room or show only on hover. */
export function Later({ children }: { children: ReactNode }): ReactNode {
  return useDeferredValue(true, false) && children;
}
