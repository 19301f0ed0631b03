import type { ReactNode } from "react";
import { Store } from "../../machines/client/store.ts";
import { useSlot, useStore } from "../hooks.ts";
import { chordIn, useBindings } from "../keys/live-bindings.ts";
import { Button } from "../primitives/button.tsx";
import { type Page, pages } from "../slots.ts";
import { useWorkbench } from "../workbench.ts";
import "./page-links.css";

const NO_COUNT = new Store(0);

function PageLink({ page: { id, title, icon, command = "", count = NO_COUNT } }: { page: Page }): ReactNode {
  const { route, navigation } = useWorkbench();
  const isOpen = useStore(route, ({ page }) => page === id);
  const waiting = useStore(count);
  return (
    <Button
      look="ghost"
      className="sidebar-command"
      icon={icon}
      aria-current={isOpen ? "page" : undefined}
      onClick={() => navigation.openPage(id)}
    >
      <span className="grow">{title}</span>
      <kbd aria-hidden>{chordIn(useBindings(), command)}</kbd>
      {waiting > 0 && <span className="page-count">{waiting}</span>}
    </Button>
  );
}

/** The sidebar's rows that open kits' pages. */
export function PageLinks(): ReactNode {
  return (
    <div className="page-links vstack">
      {useSlot(pages).map((page) => (
        <PageLink key={page.id} page={page} />
      ))}
    </div>
  );
}
