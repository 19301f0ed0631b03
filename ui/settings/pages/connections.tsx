import { QrCode } from "lucide-react";
import type { ReactNode } from "react";
import { ACCESS_HINTS, ACCESS_NAMES, describeRequest } from "../../../machines/client/link/device-labels.ts";
import { type ConnectionList, connections, type Device } from "../../../machines/protocol/connections.ts";
import { HOST_TOKEN } from "../../../machines/protocol/frames.ts";
import { spaced } from "../../../machines/protocol/pairing-digits.ts";
import { DeviceRow } from "../../connections/device-row.tsx";
import { InviteDialog } from "../../connections/invite-dialog.tsx";
import { NetworkSections } from "../../connections/network-sections.tsx";
import { dismissed } from "../../connections/request-dialog.tsx";
import { useActor, useStore } from "../../hooks.ts";
import { Button } from "../../primitives/button.tsx";
import { Dialog } from "../../primitives/dialog.tsx";
import { CodeSpans, Skeleton } from "../../primitives/feedback.tsx";
import { Region } from "../../primitives/region.tsx";
import { attempt, toast } from "../../primitives/toasts.tsx";
import { useWorkbench } from "../../workbench.ts";
import { SettingRow, SettingsSection } from "../layout.tsx";
import { connectionSections } from "../slots.ts";

function rowsOf(devices: readonly Device[], { open }: ConnectionList, thisDevice?: string): ReactNode {
  return devices.map((device) => (
    <DeviceRow
      key={device.id}
      device={device}
      open={open.filter((connection) => connection.device === device.id)}
      isThisDevice={device.id === thisDevice}
    />
  ));
}

function PairedDevices({ list }: { list: ConnectionList }): ReactNode {
  const { peer, overlay, asOneCommand } = useWorkbench();
  const paired = list.devices.filter(({ kind }) => kind !== "browser");
  const invite = async (): Promise<void> =>
    overlay.set(<InviteDialog invitation={await asOneCommand(() => peer.ask(connections, "invite", {}))} />);
  const cancelLinks = (): void =>
    attempt(() => Promise.all(list.links.map((link) => peer.ask(connections, "cancel-link", { link }))));
  return (
    <SettingsSection title="Paired devices">
      {list.requests.map((request) => (
        <SettingRow
          key={request.id}
          id={request.id}
          label={`${request.name} is waiting`}
          about={`It shows ${spaced(request.digits)}. ${describeRequest(request)}`}
        >
          <Button look="primary" onClick={() => dismissed.set(dismissed.current.filter((id) => id !== request.id))}>
            Answer…
          </Button>
        </SettingRow>
      ))}
      {rowsOf(paired, list)}
      <SettingRow
        id="pair"
        label={paired.length > 0 ? "Another device" : "No device is paired"}
        about="Pair a phone, a laptop or another Tau to use your threads from there. You confirm each one with a six-digit code."
      >
        {list.links.length > 0 && (
          <Button look="ghost" onClick={cancelLinks}>
            {list.links.length === 1 ? "Cancel the unused link" : `Cancel ${list.links.length} unused links`}
          </Button>
        )}
        <Button icon={QrCode} onClick={() => attempt(invite)}>
          Pair a device…
        </Button>
      </SettingRow>
    </SettingsSection>
  );
}

function OwnersClients({ list }: { list: ConnectionList }): ReactNode {
  const { peer, overlay, pairing } = useWorkbench();
  const thisDevice = pairing.device.current;
  const holders = list.open.filter(({ device }) => device === HOST_TOKEN).map(({ client }) => client);
  const rotate = async (): Promise<void> => {
    await peer.ask(connections, "rotate-token", {});
    toast("The token has been replaced.");
  };
  const confirmRotate = (): void =>
    overlay.set(
      <Dialog title="Rotate the command line token?" verb="Rotate" confirm={rotate}>
        Connections that use the old token close, and sign-in links that are not used yet stop working. Paired devices
        and signed-in browsers stay.
      </Dialog>,
    );
  const confirmRevoke = (): void =>
    overlay.set(
      <Dialog title="Revoke all others?" verb="Revoke" confirm={() => peer.ask(connections, "revoke-others", {})}>
        Every paired device and every other browser is signed out at once, and unused links stop working. The devices'
        turns stop, their queued prompts are held, and their terminals close.
      </Dialog>,
    );
  return (
    <SettingsSection
      title="On this machine"
      about={
        <CodeSpans text="Browsers that signed in with `tau link`, and the `tau` command. They have full control." />
      }
    >
      {rowsOf(
        list.devices.filter(({ kind }) => kind === "browser"),
        list,
        thisDevice,
      )}
      <SettingRow
        id="host-token"
        label="Command line token"
        about={`The tau command and the desktop app sign in with it.${holders.length > 0 ? ` Connected now: ${holders.join(", ")}.` : ""}`}
      >
        <Button onClick={confirmRotate}>Rotate…</Button>
      </SettingRow>
      <SettingRow
        id="revoke-others"
        label="All other devices and browsers"
        about="Use this if a device is lost or stolen."
      >
        <Button disabled={list.devices.every(({ id }) => id === thisDevice)} onClick={confirmRevoke}>
          Revoke all…
        </Button>
      </SettingRow>
    </SettingsSection>
  );
}

function OwnersSections(): ReactNode {
  const list = useActor(connections);
  if (!list) return <Skeleton label="Loading the devices" />;
  return (
    <>
      <PairedDevices list={list} />
      <OwnersClients list={list} />
      <NetworkSections />
    </>
  );
}

export default function ConnectionsPage(): ReactNode {
  const access = useStore(useWorkbench().access);
  return (
    <>
      {access === "owner" ? (
        <OwnersSections />
      ) : (
        <SettingsSection title="This device" about="Devices can only be managed on the computer that runs Tau.">
          <SettingRow id="access" label={`Paired as ${ACCESS_NAMES[access]}`} about={ACCESS_HINTS[access]} />
        </SettingsSection>
      )}
      <Region slot={connectionSections} props={{}} />
    </>
  );
}
