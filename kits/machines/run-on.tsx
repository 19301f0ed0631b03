import { ChevronDown, Laptop, Server, Settings2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, Menu, Spinner, useWatched, useWorkbench } from "tau/kit/view";
import { RemoteHostStatusLabel } from "tau/kit/widgets";
import type { ComposerState, MenuEntry } from "../common/api.ts";
import { HERE, moveDraft } from "./places.ts";

export default function RunOn({ composer: { id } }: { composer: ComposerState }): ReactNode {
  const workbench = useWorkbench();
  const { machine: shown, machines: watch } = workbench.whereabouts;
  const list = useWatched(watch) ?? [];
  const [moving, setMoving] = useState(false);
  const moveTo = (remoteHost: string | undefined): void => {
    if (remoteHost === shown) return;
    setMoving(true);
    workbench.attempt(() => moveDraft(workbench, id, remoteHost).finally(() => setMoving(false)));
  };
  const entries = (): MenuEntry[] => [
    { label: HERE, checked: shown === undefined, run: () => moveTo(undefined) },
    ...list.map((remoteHost) => ({
      label: remoteHost.name,
      hint: <RemoteHostStatusLabel remote={remoteHost} />,
      disabled: remoteHost.access === "read",
      checked: remoteHost.id === shown,
      run: () => moveTo(remoteHost.id),
    })),
    "separator",
    { label: "Machines…", icon: Settings2, run: () => workbench.navigation.openSettings("machines") },
  ];
  const name = list.find((remoteHost) => remoteHost.id === shown)?.name ?? HERE;
  return (
    <Menu entries={entries}>
      <Button look="pill" aria-label={`Run on: ${name}`} data-tooltip="The machine that the thread runs on">
        {moving ? <Spinner /> : shown === undefined ? <Laptop /> : <Server />}
        <span className="cut">{name}</span>
        <ChevronDown />
      </Button>
    </Menu>
  );
}
