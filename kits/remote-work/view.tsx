import { Download, Server } from "lucide-react";
import type { Contribution } from "tau/kit";
import { commands, type Workbench } from "tau/kit/view";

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
    available: (workbench) => hasRemoteHosts(workbench) && workbench.composers.onScreen.info?.runtime === "pi",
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
    available: ({ whereabouts, composers }) => whereabouts.machine !== undefined && !!composers.onScreen.info?.project,
    run: async (workbench) => (await actions()).bringBack(workbench),
  }),
] satisfies Contribution[];
