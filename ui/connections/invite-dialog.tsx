import { type ReactNode, useEffect, useMemo, useState } from "react";
import { encode } from "uqr";
import { connections, type Invitation } from "../../machines/protocol/connections.ts";
import { network } from "../../machines/protocol/network.ts";
import { formatWhen } from "../format.ts";
import { useActor } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { CopyButton } from "../primitives/copy-button.tsx";
import { Dialog } from "../primitives/dialog.tsx";
import { Callout } from "../primitives/feedback.tsx";
import { Select } from "../primitives/fields.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { useWorkbench } from "../workbench.ts";
import "./connections.css";

function QrCode({ text }: { text: string }): ReactNode {
  const { size, data } = useMemo(() => encode(text, { border: 4 }), [text]);
  const squares = data.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : "")));
  return (
    <svg className="qr-code" role="img" aria-label="The link as a QR code" viewBox={`0 0 ${size} ${size}`}>
      <path d={squares.join("")} />
    </svg>
  );
}

/** The link outlives the dialog, since it may have been copied to take elsewhere. */
export function InviteDialog({ invitation: { id, links, expiresAt } }: { invitation: Invitation }): ReactNode {
  const { peer, overlay } = useWorkbench();
  const { close } = useWorkbench().overlay;
  const [chosen, choose] = useState("0");
  const { url = "", local } = links[Number(chosen)] ?? {};
  const isGone = useActor(connections)?.links.includes(id) === false;
  const untrusted = useActor(network)?.endpoints.some((found) => url.startsWith(`${found.url}/`) && !found.trusted);
  useEffect(() => {
    if (isGone) overlay.set(undefined);
  }, [isGone, overlay]);
  const addresses = links.map((link, index) => [String(index), `${link.label} · ${new URL(link.url).host}`] as const);
  return (
    <Dialog title="Pair a device">
      {links.length === 1 ? (
        <Callout level="info" title="Network access is off">
          <p>Until you switch it on, this link works only on this machine or through an SSH tunnel.</p>
        </Callout>
      ) : (
        <div className="pairing-choice hstack">
          Address
          <Select label="Address" value={chosen} options={Object.fromEntries(addresses)} onChange={choose} />
        </div>
      )}
      {!local && <QrCode text={url} />}
      <div className="pairing-choice hstack">
        <code className="cut grow">{url}</code>
        <CopyButton text={url} label="Copy the link" />
      </div>
      <p className="quiet">
        Open it on the device. It works once, until {formatWhen(expiresAt)}. You then confirm six digits here before the
        device gets access.
      </p>
      {untrusted && (
        <p className="quiet">
          A browser will warn about this address's certificate. Settings → Connections shows how to get a trusted one.
        </p>
      )}
      <Dialog.Actions cancel={false} verb="Done" onClick={close}>
        <Button onClick={() => attempt(() => peer.ask(connections, "cancel-link", { link: id }))}>
          Cancel the link
        </Button>
      </Dialog.Actions>
    </Dialog>
  );
}
