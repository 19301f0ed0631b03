import { CSPProvider } from "@base-ui/react/csp-provider";
import { type ReactNode, useState } from "react";
import { useConnection, useStore, useWatched } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { deferred } from "../primitives/deferred.tsx";
import { Boundary } from "../primitives/feedback.tsx";
import { Toasts } from "../primitives/toasts.tsx";
import { RemoteHostGate } from "../remote-hosts/contributions.ts";
import { useWorkbench, type Workbench, WorkbenchContext } from "../workbench.ts";
import { HostState } from "./banners.tsx";
import { Frame } from "./frame.tsx";
import { Gate } from "./gate.tsx";
import { FAULT_TITLES, useAppProblem, useLinkFault } from "./no-connection.tsx";

const WindowLayer = deferred(() => import("../window/layer.tsx"));
const PairingGate = deferred(() => import("../connections/pairing-gate.tsx"));

function Screen(): ReactNode {
  const connection = useConnection();
  const fault = useLinkFault();
  const problem = useAppProblem();
  const { desktop, app } = useWorkbench().platform;
  const warnings = useWatched(useWorkbench().host, (info) => info.warnings);
  const { pairing, whereabouts } = useWorkbench();
  const isInvited = useStore(pairing.invitation) !== undefined;
  // The page stays signed out while it dials again, which it does each time it comes to the front.
  const [isOut, setOut] = useState(false);
  if (isOut ? connection === "online" || connection === "outdated" : connection === "signed-out") setOut(!isOut);
  if (isOut || (isInvited && warnings)) return <PairingGate pairing={pairing} signedIn={!isOut} />;
  if (connection === "outdated" && app) {
    return (
      <Gate title="The app and this host do not match">
        <p>They run incompatible versions of Tau. Update the older of the two. Your drafts are kept.</p>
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
  if (whereabouts.machine !== undefined && connection === "online") return <RemoteHostGate />;
  return (
    connection === "offline" && (
      <Gate title={FAULT_TITLES[desktop ? "host" : fault]}>
        {desktop ? (
          <HostState />
        ) : fault !== "host" ? (
          <p>{problem ?? `${app ? "The app" : "This page"} reconnects as soon as it can reach Tau.`}</p>
        ) : (
          <p>
            Run <code>tau</code> in a terminal to start it. This page reconnects automatically.
          </p>
        )}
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
        {workbench.platform.desktop && <WindowLayer />}
      </CSPProvider>
    </WorkbenchContext>
  );
}
