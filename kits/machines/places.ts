// Starts a thread on a host other than the one on screen. An id of `undefined` means the local host.
import { machines, peerOn, threads } from "tau/kit";
import { format, type projectPlaces, type Workbench } from "tau/kit/view";
import type { Peer } from "../common/api.ts";
import type { RemoteHostInfo } from "./protocol.ts";

export const HERE = "This computer";

async function reach({ whereabouts: { home } }: Workbench, hostId: string | undefined): Promise<Peer> {
  if (hostId === undefined) return home;
  const [checked] = await home.ask(machines, "check", { id: hostId });
  if (checked && checked.status !== "online") throw new Error(`${checked.name} cannot be reached. ${checked.problem}`);
  if (checked?.access === "read") throw new Error(`${checked.name} gives this computer read-only access.`);
  return peerOn(home, hostId);
}

/**
 * The text, its chips, the mode and the access move too. Each host has its own models and folders, so without a `cwd`
 * the draft gets the project of the same name.
 */
export async function moveDraft(
  workbench: Workbench,
  id: string,
  hostId: string | undefined,
  cwd?: string,
): Promise<void> {
  const { whereabouts, drafts, route } = workbench;
  const projects = await (await reach(workbench, hostId)).ask(threads, "projects", {});
  const { text, attachments, access, mode, skill, fresh } = drafts.of(id);
  // It was sent, discarded or left meanwhile.
  if (!fresh || route.current.id !== id) return;
  const sameName = projects.find(
    ({ path, missing }) => !missing && format.folderName(path) === format.folderName(fresh.cwd ?? ""),
  );
  const there = crypto.randomUUID();
  const draft = { text, attachments, access, mode, skill, fresh: { at: fresh.at, cwd: cwd ?? sameName?.path } };
  whereabouts.draftsOn(hostId).put(there, draft);
  // Read back, since a full storage keeps nothing.
  if (!whereabouts.draftsOn(hostId).of(there).fresh) return;
  drafts.change(id, { text: "", attachments: [] });
  whereabouts.go(hostId, { draft: there });
}

export function placesAmong(
  workbench: Workbench,
  list: readonly RemoteHostInfo[],
): Awaited<ReturnType<Parameters<typeof projectPlaces.of>[0]>> {
  const { whereabouts } = workbench;
  return [{ id: undefined, name: HERE }, ...list]
    .filter(({ id }) => id !== whereabouts.machine)
    .map(({ id, name }) => ({
      id: id ?? "",
      name,
      reach: () => reach(workbench, id),
      open: (cwd, moving) =>
        moving === undefined ? whereabouts.go(id, { project: cwd }) : moveDraft(workbench, moving, id, cwd),
    }));
}
