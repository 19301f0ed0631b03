import { Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { appWindow } from "../../machines/protocol/window.ts";
import { Button } from "../primitives/button.tsx";
import { Callout, CodeSpans } from "../primitives/feedback.tsx";
import { useWorkbench } from "../workbench.ts";
import { desktopOf, useWindowState } from "./desktop.ts";

/** Why the page has no host, as the window knows it. */
export default function HostState(): ReactNode {
  const { peer } = desktopOf(useWorkbench());
  const host = useWindowState()?.host;
  if (!host) return null;
  const start = (
    <Button look="primary" onClick={() => peer.send(appWindow, "start-host", {})}>
      Start Tau
    </Button>
  );
  if (host.status === "failed")
    return (
      <Callout
        level="error"
        title="Tau could not start"
        actions={
          <>
            <Button onClick={() => peer.send(appWindow, "show-log", {})}>Show the log</Button>
            {start}
          </>
        }
      >
        <p>
          <CodeSpans text={host.reason ?? ""} />
        </p>
        <p>
          Its log is <code>{host.log}</code>
        </p>
      </Callout>
    );
  const away = host.status === "away";
  return (
    <Callout level="warning" icon={Unplug} title={away ? "Tau has stopped" : "Starting Tau…"} actions={away && start}>
      <p>What you send waits here until it is back.</p>
    </Callout>
  );
}
