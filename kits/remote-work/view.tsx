import { Download, Server } from "lucide-react";
import type { Contribution } from "tau/kit";
import { commands, composerOnScreen, type Workbench } from "tau/kit/view";

const actions = (): Promise<typeof import("./actions.ts")> => import("./actions.ts");

function hasRemoteHosts({ whereabouts: { machine, machines } }: Workbench): boolean {
  const { current } = machines;
  return machine === undefined && current.status === "ready" && current.state.some(({ agents }) => agents);
}

export default [
  commands.of({
    id: "remote-work.send",
    needs: "owner",
    title: "Continue on another machine…",
    group: "Thread",
    icon: Server,
    available: (workbench) => hasRemoteHosts(workbench) && composerOnScreen(workbench).info?.runtime === "pi",
    menu: {
      title: "Continue on",
      rows: async (workbench, query) => (await actions()).remoteHostRows(workbench, query),
    },
  }),
  commands.of({
    id: "remote-work.fetch",
    title: "Bring this thread's work back",
    group: "Thread",
    icon: Download,
    available: (workbench) =>
      workbench.whereabouts.machine !== undefined && !!composerOnScreen(workbench).info?.project,
    run: async (workbench) => (await actions()).bringBack(workbench),
  }),
] satisfies Contribution[];
