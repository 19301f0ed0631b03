import { Unplug, WifiOff } from "lucide-react";
import { type ReactNode, useSyncExternalStore } from "react";
import type { MobileApp } from "../../machines/mobile/app.ts";
import { useStore } from "../hooks.ts";
import { Callout } from "../primitives/feedback.tsx";
import { useWorkbench } from "../workbench.ts";

function followNetwork(listener: () => void): () => void {
  const following = new AbortController();
  for (const event of ["online", "offline"]) addEventListener(event, listener, { signal: following.signal });
  return () => following.abort();
}

/** Whether the page was opened at an address of this computer itself. The mobile app's own address only looks so. */
export const isLoopback = (): boolean =>
  !("mobileApp" in document.documentElement.dataset) && /^(127\.0\.0\.1|localhost|\[::1\])$/.test(location.hostname);

/** Why the link is down, as far as a page can tell. Only a page on the host's computer can be sure it is the host. */
export function useLinkFault(): "host" | "device" | "unknown" {
  const hasNetwork = useSyncExternalStore(followNetwork, () => navigator.onLine);
  if (!hasNetwork) return "device";
  return isLoopback() ? "host" : "unknown";
}

export const FAULT_TITLES = {
  host: "Tau is not running",
  device: "This device is offline",
  unknown: "Cannot connect to Tau",
};

export function AppProblem({ app }: { app: MobileApp }): ReactNode {
  const problem = useStore(app.problem);
  return problem && <p>{problem}</p>;
}

export function NoConnection(): ReactNode {
  const { app } = useWorkbench().platform;
  const fault = useLinkFault();
  return (
    <Callout level="warning" icon={fault === "host" ? Unplug : WifiOff} title={FAULT_TITLES[fault]}>
      {fault === "host" ? (
        <p>
          Run <code>tau</code> in a terminal to start it again. Your prompts are kept, and sent when it is back.
        </p>
      ) : (
        <p>
          Your prompts are kept, and sent when the connection is back.
          {fault === "unknown" && " Check this device's network, and that the computer that runs Tau is awake."}
        </p>
      )}
      {app && <AppProblem app={app} />}
    </Callout>
  );
}
