import { useSelector } from "@xstate/react";
import type { ReactNode } from "react";
import type { Actor } from "xstate";
import type { mobileShellMachine } from "../../machines/mobile/shell.ts";
import { Digits } from "../connections/digits.tsx";
import { Button } from "../primitives/button.tsx";
import { Spinner } from "../primitives/feedback.tsx";
import { Gate } from "../shell/gate.tsx";
import { AddHost } from "./add-host.tsx";
import { HostList } from "./host-list.tsx";
import { Problem, type ScreenProps } from "./parts.tsx";
import { RemoveHost } from "./remove-host.tsx";
import "./mobile.css";

function Waiting({ children }: { children: string }): ReactNode {
  return (
    <output className="pairing-wait quiet hstack">
      <Spinner />
      {children}
    </output>
  );
}

function Pairing({ snapshot, send }: ScreenProps): ReactNode {
  const { digits } = snapshot.context;
  const mustConfirm = snapshot.matches({ pairing: "comparing" });
  return (
    <Gate title="Pair this device">
      <p>
        {mustConfirm
          ? "Check that the computer that runs Tau shows the same digits. Then confirm here, and allow this device there."
          : "Allow this device on the computer that runs Tau, but only if it shows the same digits."}
      </p>
      <Digits digits={digits} />
      {mustConfirm ? (
        <Button look="primary" onClick={() => send({ type: "confirm" })}>
          The digits match
        </Button>
      ) : (
        <Waiting>{digits ? "Waiting for approval…" : "Connecting…"}</Waiting>
      )}
      <Button onClick={() => send({ type: "back" })}>Cancel</Button>
    </Gate>
  );
}

interface ShellProps extends Pick<ScreenProps, "unsentFor"> {
  actor: Actor<typeof mobileShellMachine>;
  onLeave: () => void;
}

/** The mobile app's own screens, which show until a host's workbench takes their place. */
export function Shell({ actor, onLeave, unsentFor }: ShellProps): ReactNode {
  const snapshot = useSelector(actor, (now) => now);
  const screen: ScreenProps = { snapshot, send: (event) => actor.send(event), unsentFor };
  const { host, problem } = snapshot.context;
  if (snapshot.matches("listing")) return <HostList {...screen} />;
  if (snapshot.matches("choosing") || snapshot.matches("scanning")) return <AddHost {...screen} />;
  if (snapshot.matches("pairing")) return <Pairing {...screen} />;
  if (snapshot.matches("askingToRemove") || snapshot.matches("removing")) return <RemoveHost {...screen} />;
  if (snapshot.matches("loading")) return null;
  if (snapshot.matches("unreadable"))
    return (
      <Gate title="Your hosts could not be read">
        <Problem title="Secure storage is not available" text={problem} />
        <p>Unlock the device, then try again.</p>
        <Button look="primary" onClick={() => actor.send({ type: "retry" })}>
          Try again
        </Button>
      </Gate>
    );
  return (
    <div className="shell-late vstack">
      <Gate title={host?.name ?? "Tau"}>
        <Waiting>Connecting…</Waiting>
        <Button onClick={onLeave}>Hosts</Button>
      </Gate>
    </div>
  );
}
