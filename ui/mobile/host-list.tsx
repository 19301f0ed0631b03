import { Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../primitives/button.tsx";
import { Gate } from "../shell/gate.tsx";
import { Mark } from "../shell/mark.tsx";
import { HostRow, Problem, type ScreenProps } from "./parts.tsx";

/** Only the open host is connected, so the others' prompts wait until the user opens them. */
function UnsentCount({ count }: { count: number }): ReactNode {
  return count > 0 && <span className="quiet">{count} unsent</span>;
}

export function HostList({ snapshot, send, unsentFor }: ScreenProps): ReactNode {
  const { hosts, problem } = snapshot.context;
  const add = (
    <Button look="primary" icon={Plus} onClick={() => send({ type: "add" })}>
      Add a host
    </Button>
  );
  if (hosts.length === 0)
    return (
      <Gate title="Welcome to Tau">
        <p>Your agents run on your computer, the host. Pair this device with it to follow and steer them from here.</p>
        {add}
      </Gate>
    );
  return (
    <main className="shell-screen vstack">
      <header className="hstack">
        <Mark />
        <h1>Hosts</h1>
      </header>
      <div className="shell-body vstack grow">
        <Problem title="The host could not be removed" text={problem} />
        <ul className="host-rows">
          {hosts.map((host) => (
            <HostRow key={host.id} host={host} onClick={() => send({ type: "open", host })}>
              <UnsentCount count={unsentFor(host.id).prompts.length} />
              <Button icon={Trash2} label={`Remove ${host.name}`} onClick={() => send({ type: "remove", host })} />
            </HostRow>
          ))}
        </ul>
      </div>
      <footer className="vstack">{add}</footer>
    </main>
  );
}
