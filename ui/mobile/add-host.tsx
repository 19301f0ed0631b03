import { ChevronLeft, ScanQrCode } from "lucide-react";
import { type ReactNode, useState } from "react";
import { savedAs } from "../../machines/mobile/hosts.ts";
import { Button } from "../primitives/button.tsx";
import { Field, Form } from "../primitives/form.tsx";
import { HostRow, Problem, type ScreenProps } from "./parts.tsx";

function Nearby({ snapshot, send }: Pick<ScreenProps, "snapshot" | "send">): ReactNode {
  const { nearby, hosts } = snapshot.context;
  if (!nearby)
    return (
      <p className="quiet">This network cannot be searched. Allow local network access in the system's settings.</p>
    );
  if (nearby.length === 0)
    return <p className="quiet">No hosts found yet. A host appears here while its local network access is on.</p>;
  return (
    <ul className="host-rows">
      {nearby.map((host) => (
        <HostRow key={`${host.id} ${host.route.pin}`} host={host} onClick={() => send({ type: "choose", host })}>
          {savedAs(hosts, host) && <span className="quiet">Paired</span>}
        </HostRow>
      ))}
    </ul>
  );
}

export function AddHost({ snapshot, send }: ScreenProps): ReactNode {
  const { problem, offer } = snapshot.context;
  // After a failure, the text is there to be corrected.
  const [text, setText] = useState(problem && offer && "typed" in offer ? offer.typed : "");
  const isReady = text.trim() !== "";
  return (
    <main className="shell-screen vstack">
      <header className="hstack">
        <Button icon={ChevronLeft} label="Back" onClick={() => send({ type: "back" })} />
        <h1>Add a host</h1>
      </header>
      <div className="shell-body vstack grow">
        <Problem title="The host was not added" text={problem} />
        <section className="vstack">
          <p>
            On your computer, open Settings → Connections → <strong>Pair a device</strong>, or run <code>tau pair</code>
            .
          </p>
          <Button look="primary" icon={ScanQrCode} onClick={() => send({ type: "scan" })}>
            Scan the QR code
          </Button>
        </section>
        <section className="vstack">
          <h2 id="host-address">Pairing link or address</h2>
          <Form className="hstack" ready={isReady} submit={() => send({ type: "enter", text })}>
            <Field
              className="grow"
              aria-labelledby="host-address"
              placeholder="desk.local:7470"
              inputMode="url"
              autoCapitalize="none"
              autoCorrect="off"
              enterKeyHint="go"
              maxLength={8000}
              value={text}
              onChange={setText}
            />
            <Button type="submit" disabled={!isReady}>
              Pair
            </Button>
          </Form>
        </section>
        <section className="vstack" aria-live="polite">
          <h2>On this network</h2>
          <Nearby snapshot={snapshot} send={send} />
        </section>
      </div>
    </main>
  );
}
