import { CSPProvider } from "@base-ui/react/csp-provider";
import { lazy, type ReactNode, Suspense, useEffect } from "react";
import { modelsOf } from "../../machines/protocol/models.ts";
import { focusComposer } from "../composer/field.ts";
import { useConnection, useStore, useWatched } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { Boundary } from "../primitives/feedback.tsx";
import { toast, Toasts } from "../primitives/toasts.tsx";
import { useWorkbench, type Workbench, WorkbenchContext } from "../workbench.ts";
import { Conversation } from "./conversation.tsx";
import { Mark } from "./mark.tsx";
import { Sidebar } from "./sidebar.tsx";
import { useShortcuts } from "./use-shortcuts.ts";

const TooltipLayer = lazy(() => import("../primitives/tooltip-layer.tsx"));

function Gate({ title, children }: { title: string; children: ReactNode }): ReactNode {
  useEffect(() => {
    document.title = "Tau";
  }, []);
  return (
    <main className="welcome gate">
      <Mark />
      <h1>{title}</h1>
      {children}
    </main>
  );
}

function Overlay(): ReactNode {
  return <Suspense>{useStore(useWorkbench().overlay)}</Suspense>;
}

function Frame({ warnings }: { warnings: readonly string[] }): ReactNode {
  const { peer, sidebarOpen } = useWorkbench();
  const open = useStore(sidebarOpen);
  useShortcuts();
  useEffect(() => warnings.forEach((warning) => toast(warning, { level: "warning", sticky: true })), [warnings]);
  useEffect(() => {
    // The user may have been in a terminal, signing in to a provider.
    const refreshModels = (): void => peer.send(modelsOf("pi"), "refresh", {});
    refreshModels();
    focusComposer();
    addEventListener("focus", refreshModels);
    return () => removeEventListener("focus", refreshModels);
  }, [peer]);
  return (
    <div className="frame">
      <Sidebar open={open} />
      {open && <div className="sidebar-scrim" aria-hidden onClick={() => sidebarOpen.set(false)} />}
      <Conversation />
      <Overlay />
      <Suspense>
        <TooltipLayer />
      </Suspense>
    </div>
  );
}

function Screen(): ReactNode {
  const connection = useConnection();
  const warnings = useWatched(useWorkbench().host, (info) => info.warnings);
  if (connection === "signed-out") {
    return (
      <Gate title="This browser is not signed in">
        <p>
          Run <code>tau link</code> in a terminal, and open the link that it prints. A link works once.
        </p>
      </Gate>
    );
  }
  if (connection === "outdated") {
    return (
      <Gate title="Tau has been updated">
        <p>Your drafts are kept.</p>
        <Button look="primary" onClick={() => location.reload()}>
          Reload
        </Button>
      </Gate>
    );
  }
  if (warnings) return <Frame warnings={warnings} />;
  return (
    connection === "offline" && (
      <Gate title="The host is away">
        <p>
          Run <code>tau</code> in a terminal. This page connects as soon as it is back.
        </p>
      </Gate>
    )
  );
}

export function App({ workbench }: { workbench: Workbench }): ReactNode {
  return (
    <WorkbenchContext value={workbench}>
      <CSPProvider disableStyleElements>
        <Toasts />
        <Boundary name="Tau">
          <Screen />
        </Boundary>
      </CSPProvider>
    </WorkbenchContext>
  );
}
