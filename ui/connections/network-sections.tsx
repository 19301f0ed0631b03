import { type ReactNode, useEffect } from "react";
import { network, type NetworkSettings, type NetworkView } from "../../machines/protocol/network.ts";
import { useActor } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { CopyButton } from "../primitives/copy-button.tsx";
import { Callout, Skeleton } from "../primitives/feedback.tsx";
import { Switch, TextInput } from "../primitives/fields.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { SettingRow, SettingsSection } from "../settings/layout.tsx";
import { useWorkbench } from "../workbench.ts";
import { CertificateDialog, ProxyDialog, servedBy, ServeDialog } from "./network-dialogs.tsx";
import "./network.css";

function Listeners({ view: { settings, problems, listeners } }: { view: NetworkView }): ReactNode {
  const { peer } = useWorkbench();
  const change = (to: Partial<NetworkSettings>): void => attempt(() => peer.ask(network, "configure", to));
  const switchRow = (key: "lan" | "tailscale" | "announce", label: string, about: string): ReactNode => (
    <SettingRow id={key} label={label} about={about}>
      <Switch label={label} value={settings[key]} onChange={(on) => change({ [key]: on })} />
    </SettingRow>
  );
  const portRow = (key: "port" | "proxyPort", label: string, about: string): ReactNode => (
    <SettingRow id={key} label={label} about={about}>
      <TextInput
        numeric
        label={label}
        value={String(settings[key])}
        onChange={(typed) => change({ [key]: Number(typed) })}
      />
    </SettingRow>
  );
  const proxied = settings.tailscale || settings.proxyUrl !== null || listeners.some(({ trust }) => trust === "proxy");
  return (
    <SettingsSection
      title="Network access"
      about="While this is off, only this computer can reach Tau. Connections from other devices are encrypted, and only paired devices have access."
    >
      {switchRow(
        "lan",
        "Local network",
        "Accepts connections on every network that this computer joins, including the internet if it has a public address.",
      )}
      {settings.lan &&
        switchRow(
          "announce",
          "Announce with Bonjour",
          "Other computers that run Tau on this network can find this one and see its name.",
        )}
      {switchRow("tailscale", "Tailscale", "Accepts connections from your tailnet and from Tailscale Serve.")}
      {(settings.lan || settings.tailscale) &&
        portRow("port", "Port", "If you change the port, browsers must be paired again.")}
      {proxied &&
        portRow("proxyPort", "Proxy port", "Where Tailscale Serve or another proxy on this machine forwards to.")}
      <div role="alert" className="network-status">
        {problems.map((problem) => (
          <Callout key={problem} level="warning" title="Network access needs attention" text={problem} />
        ))}
      </div>
    </SettingsSection>
  );
}

function AddressRow({ label, text, badge }: { label: string; text: string; badge?: string }): ReactNode {
  return (
    <SettingRow
      id={text}
      label={label}
      about={<span className="network-value">{text}</span>}
      setting={{ origin: badge ?? "" }}
    >
      <CopyButton text={text} label={`Copy ${text}`} />
    </SettingRow>
  );
}

function Addresses({ view: { endpoints, loopback, pin, certificate } }: { view: NetworkView }): ReactNode {
  return (
    <SettingsSection title="Addresses">
      {endpoints.map(({ url, label, trusted }) => (
        <AddressRow key={url} label={label} text={url} badge={trusted ? "Trusted certificate" : undefined} />
      ))}
      <AddressRow label="This machine only" text={loopback} />
      {pin && <AddressRow label="This computer's key" text={pin} badge="Other machines check this key" />}
      {certificate && (
        <AddressRow
          label="The certificate's SHA-256"
          text={certificate.fingerprint}
          badge={certificate.own ? "Your own" : "Self-signed"}
        />
      )}
    </SettingsSection>
  );
}

function Certificates({ view }: { view: NetworkView }): ReactNode {
  const { overlay } = useWorkbench();
  const { settings, certificate, endpoints } = view;
  const served = servedBy(view);
  const own =
    certificate?.own && `From ${certificate.issuer}, until ${new Date(certificate.expiresAt).toLocaleDateString()}.`;
  const way = (
    id: string,
    label: string,
    state: string | false | undefined,
    about: string,
    dialog: ReactNode,
  ): ReactNode => (
    <SettingRow id={id} label={label} about={state || about}>
      <Button onClick={() => overlay.set(dialog)}>{state ? "Change…" : "Set up…"}</Button>
    </SettingRow>
  );
  return (
    <SettingsSection
      title="A trusted certificate for browsers"
      about="A browser needs a trusted certificate to verify the connection, install Tau as an app and get push notifications. Set up any one of these."
    >
      {way(
        "serve",
        "Tailscale Serve",
        served && `Tau is at ${served}.`,
        "Recommended. Tailscale gets and renews the certificate for you.",
        <ServeDialog proxyPort={settings.proxyPort} />,
      )}
      {way(
        "certificate",
        "Your own certificate",
        own || (settings.certificate ? "Set up, but not in use." : undefined),
        "For Local network and Tailscale, in place of the self-signed one.",
        <CertificateDialog settings={settings} />,
      )}
      {way(
        "proxy",
        "Your own proxy",
        settings.proxyUrl !== null && `Tau is at ${settings.proxyUrl}.`,
        "A reverse proxy on this machine, with its own certificate.",
        <ProxyDialog settings={settings} />,
      )}
      {endpoints.length > 0 && !endpoints.some(({ trusted }) => trusted) && (
        <Callout level="warning" title="No address has a trusted certificate">
          <p>
            A browser warns before it opens Tau. Before you continue, compare the SHA-256 that it shows with the one
            above.
          </p>
        </Callout>
      )}
    </SettingsSection>
  );
}

export function NetworkSections(): ReactNode {
  const { peer } = useWorkbench();
  const view = useActor(network);
  // Tailscale Serve may have been set up since the host last asked.
  useEffect(() => attempt(() => peer.ask(network, "configure", {})), [peer]);
  if (!view) return <Skeleton label="Loading network access" />;
  return (
    <>
      <Listeners view={view} />
      <Addresses view={view} />
      <Certificates view={view} />
    </>
  );
}
