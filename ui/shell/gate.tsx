import { type ReactNode, use, useEffect } from "react";
import { Button } from "../primitives/button.tsx";
import { WorkbenchContext } from "../workbench.ts";
import { Mark } from "./mark.tsx";

/** A screen that is shown instead of the whole workbench. */
export function Gate({ title, children }: { title: string; children: ReactNode }): ReactNode {
  const workbench = use(WorkbenchContext);
  const app = workbench?.platform.app;
  const leave = workbench?.stages.holdUnsavedWork ? "Discard unsaved changes and show hosts" : "Hosts";
  useEffect(() => {
    document.title = "Tau";
  }, []);
  return (
    <main className="welcome gate vstack">
      <Mark />
      <h1>{title}</h1>
      {children}
      {app && <Button onClick={() => app.showHosts()}>{leave}</Button>}
    </main>
  );
}
