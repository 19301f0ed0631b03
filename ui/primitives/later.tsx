import { type ReactNode, useDeferredValue } from "react";

/** Mounts its children once what is around them is drawn. For controls that take no room or show only when pointed at. */
export function Later({ children }: { children: ReactNode }): ReactNode {
  return useDeferredValue(true, false) && children;
}
