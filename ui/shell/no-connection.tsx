import { Unplug, WifiOff } from "lucide-react";
import { type ReactNode, useSyncExternalStore } from "react";
import { Store } from "../../machines/client/store.ts";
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

const NO_PROBLEM = new Store(undefined);

/** The mobile app has sockets of its own, so it can know more about why the link is down. */
export function useAppProblem(): string | undefined {
  return useStore(useWorkbench().platform.app?.problem ?? NO_PROBLEM);
}

export function NoConnection(): ReactNode {
  const problem = useAppProblem();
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
          {fault === "unknown" &&
            ` ${problem ?? "Check this device's network, and that the computer that runs Tau is awake."}`}
        </p>
      )}
    </Callout>
  );
}
