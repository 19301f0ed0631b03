// What core adds to a page that shows a remote host. It cannot be a kit, since that host decides which kits are on.
import { Server, Undo2 } from "lucide-react";
import { createElement } from "react";
import type { Contribution } from "../../machines/kit/slot.ts";
import { deferred } from "../primitives/deferred.tsx";
import { aboveComposer, commands, sidebarSections, threadFacts } from "../slots.ts";
import { tabKinds } from "../stage/slots.ts";

const views = (): Promise<typeof import("./shown.tsx")> => import("./shown.tsx");

export const RemoteHostGate = deferred(async () => ({ default: (await views()).RemoteHostGate }));
export const RemoteHostName = deferred(async () => ({ default: (await views()).RemoteHostName }));

export const REMOTE_HOST_CONTRIBUTIONS: readonly Contribution[] = [
  sidebarSections.of({ id: "The machine", View: deferred(async () => ({ default: (await views()).ShownRemoteHost })) }),
  aboveComposer.of({ id: "The machine", View: deferred(async () => ({ default: (await views()).ShownFault })) }),
  threadFacts.of({ id: "The machine", View: () => createElement(RemoteHostName) }),
  commands.of({
    id: "machine.back",
    title: "Back to this computer",
    group: "Workbench",
    icon: Undo2,
    needs: "read",
    inSettings: true,
    run: ({ whereabouts }) => whereabouts.go(undefined),
  }),
];

/** Any page can open a remote host's thread in a tab of this kind. Its parameters are `machine` and `thread`, both ids. */
export const remoteThreadTab = tabKinds.of({
  kind: "machines.thread",
  icon: Server,
  View: deferred(() => import("./remote-thread.tsx")),
});
