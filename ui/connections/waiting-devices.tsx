import { type ReactNode, useMemo } from "react";
import { waitingDevices } from "../../machines/protocol/waiting-devices.ts";
import { useLock } from "../access.ts";
import { useActor } from "../hooks.ts";
import { deferred } from "../primitives/deferred.tsx";
import { useWorkbench, WorkbenchContext } from "../workbench.ts";

const WaitingRequest = deferred(() => import("./request-dialog.tsx"));

function Watching(): ReactNode {
  return useActor(waitingDevices) ? <WaitingRequest /> : null;
}

/** Shown on each of the owner's pages. A page that shows a remote host still asks about the local host's devices. */
export function WaitingDevices(): ReactNode {
  const workbench = useWorkbench();
  const { machine, home } = workbench.whereabouts;
  const atHome = useMemo(() => ({ ...workbench, peer: home }), [workbench, home]);
  if (useLock("owner") && machine === undefined) return null;
  return (
    <WorkbenchContext value={atHome}>
      <Watching />
    </WorkbenchContext>
  );
}
