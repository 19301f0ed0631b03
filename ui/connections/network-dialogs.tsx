// The three ways to get a certificate that browsers trust.
import { type ReactNode, useState } from "react";
import { network, type NetworkSettings, type NetworkView } from "../../machines/protocol/network.ts";
import { useActor } from "../hooks.ts";
import { CopyButton } from "../primitives/copy-button.tsx";
import { Dialog } from "../primitives/dialog.tsx";
import { Callout } from "../primitives/feedback.tsx";
import { Field, Form } from "../primitives/form.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { useWorkbench } from "../workbench.ts";

export function servedBy({ endpoints }: NetworkView): string | undefined {
  return endpoints.find(({ kind, url }) => kind === "proxy" && /\.ts\.net(:\d+)?$/.test(url))?.url;
}

function Copyable({ text, label }: { text: string; label: string }): ReactNode {
  return (
    <div className="network-copyable hstack">
      <code className="grow">{text}</code>
      <CopyButton text={text} label={label} />
    </div>
  );
}

export function ServeDialog({ proxyPort }: { proxyPort: number }): ReactNode {
  const { peer } = useWorkbench();
  const { close } = useWorkbench().overlay;
  const view = useActor(network);
  const [checks, setChecks] = useState<"none" | "running" | "ended">("none");
  const url = view && servedBy(view);
  const check = async (): Promise<void> => {
    setChecks("running");
    await peer.ask(network, "configure", { tailscale: true }).finally(() => setChecks("ended"));
  };
  const missing = view?.problems.join(" ") || "Run the command, then check again.";
  return (
    <Dialog title="Set up Tailscale Serve">
      <ol className="network-steps">
        <li>Install Tailscale on the computer that runs Tau and on the device, and sign in to the same tailnet.</li>
        <li>
          Run this on the computer that runs Tau. The first time, it may send you to Tailscale's site to allow HTTPS.
          <Copyable text={`tailscale serve --bg ${proxyPort}`} label="Copy the command" />
        </li>
        <li>Check the connection. This also turns on Tailscale under Network access.</li>
      </ol>
      <div role="status" className="network-status">
        {url ? (
          <Callout level="info" title={`Tau is at ${url}`} text="Pair a device at that address." />
        ) : (
          checks === "ended" && (
            <Callout level="warning" title="Tailscale Serve does not forward to Tau yet" text={missing} />
          )
        )}
      </div>
      <Dialog.Actions
        cancel={false}
        verb={url ? "Done" : checks === "running" ? "Checking…" : "Check"}
        onClick={url ? close : () => attempt(check)}
      />
    </Dialog>
  );
}

interface FormProps {
  title: string;
  changeOf: (typed: (name: string) => string) => Partial<NetworkSettings>;
  /** The button that removes the setting, if it is set. */
  undo?: { label: string; change: Partial<NetworkSettings> };
  children: ReactNode;
}

function NetworkForm({ title, changeOf, undo, children }: FormProps): ReactNode {
  const { peer } = useWorkbench();
  const { close } = useWorkbench().overlay;
  const save = (change: Partial<NetworkSettings>): Promise<void> => peer.ask(network, "configure", change).then(close);
  return (
    <Dialog title={title}>
      <Form
        verb="Save"
        cancel={false}
        submit={(typed) => save(changeOf(typed))}
        other={undo && { label: undo.label, run: () => save(undo.change) }}
      >
        {children}
      </Form>
    </Dialog>
  );
}

export function CertificateDialog({ settings: { certificate } }: { settings: NetworkSettings }): ReactNode {
  return (
    <NetworkForm
      title="Your own certificate"
      changeOf={(typed) => ({ certificate: { cert: typed("cert"), key: typed("key") || typed("cert") } })}
      undo={certificate ? { label: "Use the self-signed one", change: { certificate: null } } : undefined}
    >
      <p className="quiet">
        Get one for a name or address of this computer: from Let's Encrypt, with <code>tailscale cert</code>, or with{" "}
        <code>mkcert</code>, whose authority you then install on each device. Tau reads the files again when they
        change.
      </p>
      <Field
        label="Certificate and chain, in PEM"
        name="cert"
        defaultValue={certificate?.cert}
        placeholder="~/certs/fullchain.pem"
      />
      <Field
        label="Private key, unless it is in the same file"
        name="key"
        defaultValue={certificate?.key}
        placeholder="~/certs/privkey.pem"
      />
    </NetworkForm>
  );
}

export function ProxyDialog({ settings: { proxyUrl, proxyPort } }: { settings: NetworkSettings }): ReactNode {
  return (
    <NetworkForm
      title="Your own proxy"
      changeOf={(typed) => ({ proxyUrl: typed("url") })}
      undo={proxyUrl === null ? undefined : { label: "Remove", change: { proxyUrl: null } }}
    >
      <p className="quiet">
        Have a proxy on the computer that runs Tau, such as Caddy or nginx, forward requests and WebSockets to:
      </p>
      <Copyable text={`http://127.0.0.1:${proxyPort}`} label="Copy the address" />
      <Field
        label="The proxy's address"
        name="url"
        defaultValue={proxyUrl ?? ""}
        placeholder="https://tau.example.com"
      />
    </NetworkForm>
  );
}
