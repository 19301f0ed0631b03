import { type ReactNode, useState } from "react";
import { ACCESS_HINTS, caveatOf, describeRequest } from "../../machines/client/link/device-labels.ts";
import { Store } from "../../machines/client/store.ts";
import { connections, type PairingRequest } from "../../machines/protocol/connections.ts";
import { useActor, useStore } from "../hooks.ts";
import { Dialog } from "../primitives/dialog.tsx";
import { attempt, toast } from "../primitives/toasts.tsx";
import { useWorkbench } from "../workbench.ts";
import { Digits } from "./digits.tsx";
import { PresetSelect } from "./preset-select.tsx";

/** The requests whose dialog was closed without an answer. Settings → Connections brings one back. */
export const dismissed = new Store<readonly string[]>([]);

function RequestDialog({ request }: { request: PairingRequest }): ReactNode {
  const { peer } = useWorkbench();
  const [access, setAccess] = useState(request.access);
  const caveat = caveatOf(request);
  const allow = async (): Promise<void> => {
    const { name } = await peer.ask(connections, "allow", { request: request.id, access });
    toast(`${name} is paired.`);
  };
  // The second click of a double click would answer the next request.
  const answer =
    (work: () => unknown) =>
    ({ detail }: { detail: number }): unknown =>
      detail < 2 && attempt(work);
  return (
    <Dialog title="A device asks to pair" onDismiss={() => dismissed.set([...dismissed.current, request.id])}>
      <p className="pairing-text">
        It calls itself <strong>{request.name}</strong>. {describeRequest(request)}
      </p>
      <Digits digits={request.digits} />
      <p>Allow it only if the device shows these same digits.</p>
      {caveat && <p className="quiet">{caveat}</p>}
      <div className="pairing-choice hstack">
        <PresetSelect label="Access" value={access} onChange={setAccess} />
        <p className="quiet">{ACCESS_HINTS[access]}</p>
      </div>
      <Dialog.Actions
        cancel="Deny"
        onCancel={answer(() => peer.ask(connections, "deny", { request: request.id }))}
        verb="Allow"
        onClick={answer(allow)}
      />
    </Dialog>
  );
}

/** Asks about the device that has waited longest. */
export default function WaitingRequest(): ReactNode {
  const aside = useStore(dismissed);
  const request = useActor(connections)?.requests.find(({ id }) => !aside.includes(id));
  return request && <RequestDialog key={request.id} request={request} />;
}
