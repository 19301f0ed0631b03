import { Bot, Ellipsis, Globe, Smartphone } from "lucide-react";
import type { ReactNode } from "react";
import { describeOrigin, expiryOf } from "../../machines/client/link/device-labels.ts";
import type { PayloadOf } from "../../machines/protocol/actor.ts";
import { connections, type Device, IDLE_DAYS, type OpenConnection } from "../../machines/protocol/connections.ts";
import { formatMoment, formatWhen } from "../format.ts";
import { Button } from "../primitives/button.tsx";
import { Dialog } from "../primitives/dialog.tsx";
import { Menu, type MenuEntry } from "../primitives/menu.tsx";
import { RenameDialog } from "../primitives/rename-dialog.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { SettingRow } from "../settings/layout.tsx";
import { useWorkbench } from "../workbench.ts";
import { PresetSelect } from "./preset-select.tsx";

const ICONS = { browser: Globe, paired: Smartphone, companion: Bot };

function factsOf(device: Device, open: readonly OpenConnection[]): string {
  const { kind, createdAt, usedAt, changedAt, idleDays } = device;
  const expiry = expiryOf(device);
  const ends =
    open.length > 0 ? `Expires after ${idleDays} days unused` : `Expires ${formatWhen(expiry ?? 0)} if unused`;
  return [
    kind === "companion" && "Another machine's agents",
    open.length > 0
      ? `Connected from ${[...new Set(open.map(describeOrigin))].join(" and ")}`
      : `Last seen ${formatMoment(usedAt)}`,
    `${kind === "browser" ? "Signed in" : "Paired"} ${formatMoment(createdAt)}`,
    changedAt !== null && `Last change ${formatMoment(changedAt)}`,
    expiry === undefined ? "Never expires" : ends,
  ]
    .filter(Boolean)
    .join(" · ");
}

interface DeviceRowProps {
  device: Device;
  open: readonly OpenConnection[];
  isThisDevice: boolean;
}

export function DeviceRow({ device, open, isThisDevice }: DeviceRowProps): ReactNode {
  const { peer, overlay } = useWorkbench();
  const { id, name, kind, access } = device;
  const Icon = ICONS[kind];
  const verb = kind === "browser" ? "Sign out" : "Revoke";
  const change = (changes: Omit<PayloadOf<typeof connections.protocol, "change">, "device">): void =>
    attempt(() => peer.ask(connections, "change", { device: id, ...changes }));
  const rename = (to: string): Promise<unknown> => peer.ask(connections, "change", { device: id, name: to });
  const revoke = (): void =>
    overlay.set(
      <Dialog title={`${verb} ${name}?`} verb={verb} confirm={() => peer.ask(connections, "revoke", { device: id })}>
        {isThisDevice ? "This is the browser that you are using. " : ""}It is disconnected immediately, and needs a new
        link to connect again.{" "}
        {kind === "browser"
          ? "Agents and terminals that it started keep running."
          : "Agents that it started are stopped, its queued prompts are paused, and its terminals are closed."}
      </Dialog>,
    );
  const entries = (): MenuEntry[] => [
    {
      label: "Rename…",
      run: () => overlay.set(<RenameDialog title="Rename the device" name={name} maxLength={80} rename={rename} />),
    },
    {
      label: "Expires",
      entries: [...IDLE_DAYS, null].map((idleDays) => ({
        label: idleDays === null ? "Never" : `After ${idleDays} days unused`,
        checked: idleDays === device.idleDays,
        run: () => change({ idleDays }),
      })),
    },
    "separator",
    { label: `${verb}…`, danger: true, run: revoke },
  ];
  return (
    <SettingRow
      id={id}
      label={name}
      icon={<Icon />}
      about={factsOf(device, open)}
      setting={isThisDevice ? { origin: "This browser" } : undefined}
    >
      {access !== "owner" && <PresetSelect label="Access" value={access} onChange={(to) => change({ access: to })} />}
      <Menu align="end" entries={entries}>
        <Button icon={Ellipsis} label={`More for ${name}`} tooltip="More" />
      </Menu>
    </SettingRow>
  );
}
