import { ranked, type Workbench } from "tau/kit/view";
import type { PaletteRow } from "../common/api.ts";
import { describeLoad, type RemoteHostLoad, remoteWork } from "./protocol.ts";

let loads: Promise<RemoteHostLoad[]> | undefined;

export async function remoteHostRows(
  { toast, peer, route, whereabouts }: Workbench,
  query: string,
): Promise<PaletteRow[]> {
  // Measuring takes a moment, so typing only filters.
  if (query === "" || !loads) loads = peer.ask(remoteWork, "loads", {});
  const rows = (await loads).map((load) => ({
    id: load.id,
    label: load.name,
    detail: describeLoad(load),
    async run(): Promise<void> {
      const { id: thread } = route.current;
      toast(`Copying the thread and its project to ${load.name}…`);
      const copy = await peer.ask(remoteWork, "send", { thread, machine: load.id });
      const open = (): void => whereabouts.go(copy.machine, { thread: copy.thread });
      if (route.current.id === thread) open();
      else toast(`The thread is on ${copy.name}.`, { action: { label: "Open", run: open } });
    },
  }));
  return ranked(rows, query);
}

export async function bringBack({ toast, route, whereabouts }: Workbench): Promise<void> {
  const branch = await whereabouts.home.ask(remoteWork, "fetch", { thread: route.current.id });
  toast(`Its work is on this computer, in the branch ${branch}.`);
}
