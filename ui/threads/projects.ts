import { threads } from "../../machines/protocol/threads.ts";
import type { Workbench } from "../workbench.ts";
import { isOnList, openDraft, projectOnScreen } from "./navigation.ts";
import { type ProjectPlace, projectPlaces } from "./slots.ts";

export const picking = (): Promise<typeof import("./picking.tsx")> => import("./picking.tsx");

/** The project in context, then the others by their last use. One whose folder is gone is left out. */
export async function knownProjects(workbench: Workbench): Promise<{ path: string }[]> {
  const listed = await workbench.peer.ask(threads, "projects", {});
  const drafted = [...workbench.drafts.current.values()].map(({ fresh }) => fresh?.cwd);
  const onScreen = workbench.views.view(workbench.route.current.id)?.info.project ?? projectOnScreen(workbench);
  const inContext = isOnList(workbench) ? workbench.projectFilter.current : onScreen;
  const paths = new Set(
    [inContext, ...listed.map(({ path }) => path), ...drafted].filter((path) => path !== undefined),
  );
  for (const { path, missing } of listed) if (missing) paths.delete(path);
  return [...paths].map((path) => ({ path }));
}

export interface Offer {
  /** Those of the machine shown. */
  readonly projects: readonly { path: string }[];
  readonly places: readonly ProjectPlace[];
}

export async function offerOf(workbench: Workbench): Promise<Offer> {
  const places = workbench.registry.read(projectPlaces).map((list) => list(workbench));
  const [projects, ...listed] = await Promise.all([knownProjects(workbench), ...places]);
  return { projects, places: listed.flat() };
}

/** Asks for the project first, so that a thread never starts in the wrong one. A `runtime` is one of the machine shown. */
export async function newThread(workbench: Workbench, runtime?: string): Promise<void> {
  const { projects, places } = await offerOf(workbench);
  const offer = { projects, places: runtime === undefined ? places : [] };
  if (projects.length === 1 && offer.places.length === 0) openDraft(workbench, projects[0]?.path, { runtime });
  else (await picking()).askForProject(workbench, offer, runtime);
}
