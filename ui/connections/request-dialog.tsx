import { type ReactNode, useState } from "react";
import { ACCESS_HINTS, caveatOf, describeRequest } from "../../machines/client/link/device-labels.ts";
import { Store } from "../../machines/client/store.ts";
import { connections, type PairingRequest } from "../../machines/protocol/connections.ts";
import { unusedName } from "../../machines/protocol/device-names.ts";
import { counted } from "../../machines/words.ts";
import { useActor, useStore } from "../hooks.ts";
import { Dialog } from "../primitives/dialog.tsx";
import { Callout } from "../primitives/feedback.tsx";
import { Field } from "../primitives/form.tsx";
import { attempt, toast } from "../primitives/toasts.tsx";
import { useWorkbench } from "../workbench.ts";
import { Digits } from "./digits.tsx";
import { PresetSelect } from "./preset-select.tsx";

/** The requests whose dialog was closed without an answer. Settings → Connections brings one back. */
export const dismissed = new Store<readonly string[]>([]);

interface RequestDialogProps {
  request: PairingRequest;
  suggestedName: string;
  /** How many more devices are waiting behind this one. */
  others: number;
}

function RequestDialog({ request, suggestedName, others }: RequestDialogProps): ReactNode {
  const { peer } = useWorkbench();
  const [typedName, setTypedName] = useState(suggestedName);
  const [access, setAccess] = useState(request.access);
  const caveat = caveatOf(request);
  const allow = async (): Promise<void> => {
    const { name } = await peer.ask(connections, "allow", {
      request: request.id,
      access,
      name: typedName.trim() || undefined,
    });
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
      {others > 0 && (
        <Callout
          level="warning"
          title={`${counted(others, "other device")} also ${others === 1 ? "wants" : "want"} to pair`}
        >
          <p>If your device shows different digits, deny this request to see the next one.</p>
        </Callout>
      )}
      <Field label="Device name" maxLength={80} value={typedName} onChange={setTypedName} />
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
  const { requests = [], devices = [] } = useActor(connections) ?? {};
  const [request, ...others] = requests.filter(({ id }) => !aside.includes(id));
  if (!request) return null;
  const suggestedName = unusedName(request.name, devices);
  return <RequestDialog key={request.id} request={request} suggestedName={suggestedName} others={others.length} />;
}
