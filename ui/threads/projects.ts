import { type Project, threads } from "../../machines/protocol/threads.ts";
import { ifQuick } from "../link.ts";
import type { Workbench } from "../workbench.ts";
import { type ProjectPlace, projectPlaces } from "./slots.ts";

const PICKER_PATIENCE_MS = 5000;

export const picking = (): Promise<typeof import("./picking.tsx")> => import("./picking.tsx");

/** The project in context, then the others by their last use. One whose folder is gone is left out. */
export async function knownProjects(workbench: Workbench): Promise<{ path: string }[]> {
  return projectsAmong(workbench, await workbench.peer.ask(threads, "projects", {}));
}

/** The same, without waiting long for the host. */
export async function projectsWithoutWaiting(workbench: Workbench): Promise<{ path: string }[]> {
  return (await ifQuick(workbench, () => knownProjects(workbench))) ?? projectsAmong(workbench);
}

/** Without the host's list, the projects of the threads that the page has loaded. */
function projectsAmong(workbench: Workbench, given?: readonly Project[]): { path: string }[] {
  const { current } = workbench.list;
  const rows = current.status === "ready" ? current.state.rows : [];
  const listed = given ?? rows.map(({ project, cwd }) => ({ path: project ?? cwd, missing: false }));
  const drafted = [...workbench.drafts.current.values()].map(({ fresh }) => fresh?.cwd);
  const onScreen =
    workbench.views.view(workbench.route.current.id)?.info.project ?? workbench.navigation.projectOnScreen;
  const inContext = workbench.navigation.isOnList ? workbench.projectFilter.current : onScreen;
  const paths = new Set(
    [inContext, ...listed.map(({ path }) => path), ...drafted].filter((path) => path !== undefined),
  );
  for (const { path, missing } of listed) if (missing) paths.delete(path);
  return [...paths].map((path) => ({ path }));
}

export interface Offer {
  /** The projects of the host on screen. */
  readonly projects: readonly { path: string }[];
  readonly places: readonly ProjectPlace[];
}

async function askForOffer(workbench: Workbench): Promise<Offer> {
  const places = workbench.registry.read(projectPlaces).map((list) => list(workbench));
  const [projects, ...listed] = await Promise.all([knownProjects(workbench), ...places]);
  return { projects, places: listed.flat() };
}

/** It never waits long for the host, or the picker would open in the middle of whatever the user does next. */
export async function offerOf(workbench: Workbench): Promise<Offer> {
  return (await ifQuick(workbench, () => askForOffer(workbench))) ?? { projects: projectsAmong(workbench), places: [] };
}

/**
 * Asks for the project first, so that a thread never starts in the wrong one. Without a link the picker cannot be
 * fetched, so the draft opens in the current project. `runtime` must be one of the host on screen.
 */
export async function newThread(workbench: Workbench, runtime?: string): Promise<void> {
  const answer = await ifQuick(workbench, () => askForOffer(workbench));
  const { projects = projectsAmong(workbench), places = [] } = answer ?? {};
  const offer = { projects, places: runtime === undefined ? places : [] };
  const asks = answer && (projects.length !== 1 || offer.places.length > 0);
  const picker = asks && (await ifQuick(workbench, picking, PICKER_PATIENCE_MS));
  if (picker) picker.askForProject(workbench, offer, runtime);
  else workbench.navigation.openDraft(projects[0]?.path, { runtime });
}
