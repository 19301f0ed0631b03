import { Server, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import type { RemoteHostInfo } from "../../machines/protocol/remote-hosts.ts";
import { useStore } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { CodeSpans } from "../primitives/feedback.tsx";
import { Gate } from "../shell/gate.tsx";
import { useWorkbench } from "../workbench.ts";
import { RemoteHostFault, RemoteHostStatusLabel, TryAgain, useRemoteHost } from "./status.tsx";

const useShown = (): RemoteHostInfo | undefined => useRemoteHost(useWorkbench().whereabouts.machine);

function Back({ look }: { look?: "ghost" }): ReactNode {
  const { whereabouts } = useWorkbench();
  return (
    <Button look={look} icon={Undo2} onClick={() => whereabouts.go(undefined)}>
      Back to this computer
    </Button>
  );
}

export function ShownRemoteHost(): ReactNode {
  const remoteHost = useShown();
  return (
    <section className="shown-machine stack" aria-label="The machine shown">
      <p>
        <Server />
        <strong className="cut grow">{remoteHost?.name}</strong>
        {remoteHost && <RemoteHostStatusLabel remote={remoteHost} />}
      </p>
      <Back look="ghost" />
    </section>
  );
}

export function ShownFault(): ReactNode {
  return <RemoteHostFault remote={useShown()} meanwhile="Your messages will be sent when it reconnects." />;
}

export function RemoteHostName(): ReactNode {
  return <span className="machine-name">on {useShown()?.name}</span>;
}

/** Shown instead of the workbench until the remote host has answered, and after it is removed. */
export function RemoteHostGate(): ReactNode {
  const remoteHost = useShown();
  const refusal = useStore(useWorkbench().host, (now) => (now.status === "refused" ? now.refusal.message : undefined));
  const problem = refusal ?? remoteHost?.problem;
  if (!remoteHost && problem === undefined) return null;
  const name = remoteHost?.name ?? "That machine";
  return (
    <Gate title={problem === undefined ? `Connecting to ${name}…` : `Cannot connect to ${name}`}>
      {problem !== undefined && (
        <p>
          <CodeSpans text={problem} />
        </p>
      )}
      <div className="pills">
        {remoteHost?.problem !== undefined && <TryAgain remote={remoteHost} />}
        <Back />
      </div>
    </Gate>
  );
}
