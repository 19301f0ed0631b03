import { type ReactNode, useEffect } from "react";
import { Mark } from "./mark.tsx";

/** A screen that is shown instead of the whole workbench. */
export function Gate({ title, children }: { title: string; children: ReactNode }): ReactNode {
  useEffect(() => {
    document.title = "Tau";
  }, []);
  return (
    <main className="welcome gate vstack">
      <Mark />
      <h1>{title}</h1>
      {children}
    </main>
  );
}
