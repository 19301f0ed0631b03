import { Unplug } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type RemoteHostInfo, machines, STATUS_WORDS } from "../../machines/protocol/remote-hosts.ts";
import { useWatched } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { Callout, CodeSpans } from "../primitives/feedback.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { useWorkbench } from "../workbench.ts";
import "./machines.css";

export function useRemoteHost(id: string | undefined): RemoteHostInfo | undefined {
  return useWatched(useWorkbench().whereabouts.machines, (list) => list.find((machine) => machine.id === id));
}

/** Shows whether another machine can be reached. */
export function RemoteHostStatusLabel({ machine: { status, access } }: { machine: RemoteHostInfo }): ReactNode {
  return (
    <span className="machine-standing" data-status={status}>
      {access === "read" ? "Read only" : STATUS_WORDS[status]}
    </span>
  );
}

/** A button that tries to reach another machine again. */
export function TryAgain({ machine: { id } }: { machine: RemoteHostInfo }): ReactNode {
  const { home } = useWorkbench().whereabouts;
  const [trying, setTrying] = useState(false);
  const check = (): void => {
    setTrying(true);
    attempt(() => home.ask(machines, "check", { id }).finally(() => setTrying(false)));
  };
  return (
    <Button needs="read" onClick={check}>
      {trying ? "Trying…" : "Try again"}
    </Button>
  );
}

/** Nothing while the machine is well. `meanwhile` says what happens until an unreachable one is back. */
export function RemoteHostFault({ machine, meanwhile }: { machine?: RemoteHostInfo; meanwhile: string }): ReactNode {
  if (machine?.problem === undefined) return null;
  const isAway = machine.status === "unreachable";
  return (
    <div className="machine-fault" role="alert">
      <Callout
        level={isAway ? "warning" : "error"}
        icon={Unplug}
        title={`${machine.name}: ${STATUS_WORDS[machine.status]}`}
        actions={<TryAgain machine={machine} />}
      >
        <p>
          <CodeSpans text={machine.problem} /> {isAway && meanwhile}
        </p>
      </Callout>
    </div>
  );
}
