import { Server } from "lucide-react";
import type { ComponentType, ReactNode } from "react";
import { type Contribution, firstState, Refusal } from "tau/kit";
import {
  deferred,
  draftActions,
  projectPlaces,
  settingsPages,
  sidebarSections,
  useWatched,
  useWorkbench,
} from "tau/kit/view";

/** A user who has no remote host fetches none of these views. */
function withRemoteHosts<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
): ComponentType<Props> {
  const View = deferred(load);
  return function WithRemoteHosts(props: Props): ReactNode {
    return useWatched(useWorkbench().whereabouts.machines, (list) => list.length > 0) && <View {...props} />;
  };
}

export default [
  settingsPages.of({
    id: "machines",
    group: "system",
    order: -20,
    title: "Machines",
    // This page changes the local host, so the access on the host on screen does not matter.
    forReaders: true,
    icon: Server,
    keywords: "other computers remote ssh server add pair discover",
    View: deferred(() => import("./page.tsx")),
  }),
  sidebarSections.of({ id: "Other machines", View: withRemoteHosts(() => import("./list.tsx")) }),
  draftActions.of({ id: "Run on", View: withRemoteHosts(() => import("./run-on.tsx")) }),
  projectPlaces.of(async (workbench) => {
    // A paired device is refused the list.
    const list =
      (await firstState(workbench.whereabouts.machines)
        .catch(Refusal.ignore("forbidden"))
        .catch(workbench.logged("The machines could not be listed"))) ?? [];
    return list.length > 0 ? (await import("./places.ts")).placesAmong(workbench, list) : [];
  }),
] satisfies Contribution[];
