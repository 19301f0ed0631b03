import { PanelLeft, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { useSlot, useStore } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { Boundary, Empty } from "../primitives/feedback.tsx";
import { pages } from "../slots.ts";
import { useWorkbench } from "../workbench.ts";
import { Banners } from "./banners.tsx";
import "./page.css";
import { usePhone } from "./touch-pieces.ts";
import { useWindowTitle } from "./window-title.ts";

/** A kit's page, in place of the conversation. */
export default function PageView({ id, covered }: { id: string; covered: boolean }): ReactNode {
  const { sidebarOpen, commands } = useWorkbench();
  const [isSidebarOpen, phone] = [useStore(sidebarOpen), usePhone()];
  const { title = "Page not found", View } = useSlot(pages).find((page) => page.id === id) ?? {};
  useWindowTitle(`${title} · Tau`);
  return (
    <main className="conversation" inert={covered}>
      <header className="thread-head hstack">
        {phone && <phone.BackButton />}
        {!phone && !isSidebarOpen && (
          <Button icon={PanelLeft} label="Show the sidebar" onClick={() => commands.run("sidebar.toggle")} />
        )}
        <h1 className="page-title cut">{title}</h1>
      </header>
      <Banners />
      <Boundary key={id} name={title}>
        {View ? (
          <View />
        ) : (
          <Empty icon={SearchX} title="This page is not available">
            The extension that provides it may be turned off in Settings.
          </Empty>
        )}
      </Boundary>
    </main>
  );
}
