import { Unplug } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type RemoteHostInfo, machines, STATUS_WORDS } from "../../machines/protocol/remote-hosts.ts";
import { useWatched } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { Callout, CodeSpans } from "../primitives/feedback.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { useWorkbench } from "../workbench.ts";
import "./remote-hosts.css";

export function useRemoteHost(id: string | undefined): RemoteHostInfo | undefined {
  return useWatched(useWorkbench().whereabouts.machines, (list) => list.find((remote) => remote.id === id));
}

/** Shows whether a remote host can be reached. */
export function RemoteHostStatusLabel({ remote: { status, access } }: { remote: RemoteHostInfo }): ReactNode {
  return (
    <span className="machine-standing caption" data-status={status}>
      {access === "read" ? "Read only" : STATUS_WORDS[status]}
    </span>
  );
}

/** A button that tries to reach a remote host again. */
export function TryAgain({ remote: { id } }: { remote: RemoteHostInfo }): ReactNode {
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

/** Shows a remote host's problem, if it has one. `meanwhile` says what happens until an unreachable one is back. */
export function RemoteHostFault({ remote, meanwhile }: { remote?: RemoteHostInfo; meanwhile: string }): ReactNode {
  if (remote?.problem === undefined) return null;
  const isUnreachable = remote.status === "unreachable";
  return (
    <div className="machine-fault" role="alert">
      <Callout
        level={isUnreachable ? "warning" : "error"}
        icon={Unplug}
        title={`${remote.name}: ${STATUS_WORDS[remote.status]}`}
        actions={<TryAgain remote={remote} />}
      >
        <p>
          <CodeSpans text={remote.problem} /> {isUnreachable && meanwhile}
        </p>
      </Callout>
    </div>
  );
}
