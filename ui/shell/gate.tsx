import { type ReactNode, use, useEffect } from "react";
import { Button } from "../primitives/button.tsx";
import { WorkbenchContext } from "../workbench.ts";
import { Mark } from "./mark.tsx";

/** A screen that is shown instead of the whole workbench. */
export function Gate({ title, children }: { title: string; children: ReactNode }): ReactNode {
  const app = use(WorkbenchContext)?.platform.app;
  useEffect(() => {
    document.title = "Tau";
  }, []);
  return (
    <main className="welcome gate vstack">
      <Mark />
      <h1>{title}</h1>
      {children}
      {app && <Button onClick={() => app.showHosts()}>Hosts</Button>}
    </main>
  );
}
