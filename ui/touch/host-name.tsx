import { type ReactNode, useEffect } from "react";
import * as z from "zod/mini";
import { StoredValue } from "../../machines/client/device/device-storage.ts";
import { network } from "../../machines/protocol/network.ts";
import { useStore, useWatched } from "../hooks.ts";
import { useWorkbench, type Workbench } from "../workbench.ts";

let name: StoredValue<string> | undefined;
let asked = false;

/** It is remembered, so that it is there in the first frame. */
function nameOfHost({ storage }: Workbench): StoredValue<string> {
  return (name ??= new StoredValue(storage, "tau.host-name", z.string(), ""));
}

export function useHostName(): string {
  const workbench = useWorkbench();
  useEffect(() => {
    if (asked) return;
    asked = true;
    workbench.peer.ask(network, "identity", {}).then(
      (identity) => nameOfHost(workbench).set(identity.name),
      () => (asked = false),
    );
  }, [workbench]);
  const { whereabouts } = workbench;
  // A remote host is shown by the name that the user gave it.
  const given = useWatched(
    whereabouts.machine === undefined ? undefined : whereabouts.machines,
    (list) => list.find(({ id }) => id === whereabouts.machine)?.name,
  );
  const own = useStore(nameOfHost(workbench));
  return given ?? own;
}

export function HostFact(): ReactNode {
  const host = useHostName();
  return host && <span>{host}</span>;
}
