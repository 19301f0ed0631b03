import { addedFolders as folderList } from "../../machines/protocol/folder-maker.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { threadAt, type ThreadRow } from "../../machines/protocol/thread.ts";
import { threads } from "../../machines/protocol/threads.ts";
import { focusComposer } from "../composer/field.ts";
import { folderName } from "../format.ts";
import { toast } from "../primitives/toasts.tsx";
import type { Workbench } from "../workbench.ts";
import { ProjectPicker } from "./project-picker.tsx";
import { type Offer, offerOf, projectsWithoutWaiting } from "./projects.ts";
import { addedFolderMakers } from "./slots.ts";

export function askForProject({ overlay, navigation }: Workbench, offer: Offer, runtime?: string): void {
  overlay.set(
    <ProjectPicker
      {...offer}
      title={offer.projects.length + offer.places.length > 0 ? "Project of the new thread" : "Add project"}
      pick={(cwd) => navigation.openDraft(cwd, { runtime })}
    />,
  );
}

export async function moveDraft(workbench: Workbench, id: string, anchor: Element): Promise<void> {
  const { overlay, navigation } = workbench;
  const pick = (cwd: string): void => {
    navigation.moveDraft(id, cwd);
    focusComposer();
  };
  overlay.set(
    <ProjectPicker
      {...await offerOf(workbench)}
      title="Project of this thread"
      moving={id}
      anchor={anchor}
      pick={pick}
    />,
  );
}

export function locateProject({ peer, overlay }: Workbench, from: string): void {
  const pick = async (to: string): Promise<void> => {
    const moved = await peer.ask(threads, "relocate", { from, to });
    toast(`${moved.threads === 1 ? "The thread now runs" : `${moved.threads} threads now run`} in ${to}.`);
  };
  overlay.set(<ProjectPicker title={`New location of ${folderName(from)}`} projects={[]} places={[]} pick={pick} />);
}

async function askForFolder(
  workbench: Workbench,
  present: readonly (string | undefined)[],
  pick: (path: string) => unknown,
  anchor?: Element,
): Promise<void> {
  const projects = (await projectsWithoutWaiting(workbench)).filter(({ path }) => !present.includes(path));
  const take = (path: string): unknown =>
    present.includes(path) ? toast(`The thread has ${folderName(path)} already.`) : pick(path);
  workbench.overlay.set(
    <ProjectPicker title="Folder to add" projects={projects} places={[]} anchor={anchor} pick={take} />,
  );
}

export function addDraftFolder(workbench: Workbench, id: string, anchor: Element): Promise<void> {
  const { drafts } = workbench;
  const { cwd, addedFolders = [] } = drafts.of(id).fresh ?? {};
  const pick = (path: string): void => {
    const { fresh } = drafts.of(id);
    if (fresh)
      drafts.change(id, {
        fresh: { ...fresh, addedFolders: Refusal.unlessValid(folderList, [...addedFolders, path], "list of folders") },
      });
    focusComposer();
  };
  return askForFolder(workbench, [cwd, ...addedFolders], pick, anchor);
}

export function addFolder(workbench: Workbench, thread: ThreadRow): Promise<void> {
  const { peer, registry, views } = workbench;
  const { id, cwd, project = cwd, addedFolders } = thread;
  const ownFolder = registry
    .read(addedFolderMakers)
    .map((choose) => choose(thread))
    .find(Boolean);
  const present = views.view(id)?.info.addedProjects ?? addedFolders ?? [];
  return askForFolder(workbench, [project, ...present], async (path) => {
    await peer.ask(threadAt(id), "add-folder", { path, ownFolder });
    toast(`The thread works in ${folderName(path)} too, starting with its next turn.`);
  });
}

export async function removeFolder({ peer }: Workbench, thread: string, path: string, name: string): Promise<void> {
  await peer.ask(threadAt(thread), "remove-folder", { path });
  const undo = (): Promise<void> => peer.ask(threadAt(thread), "add-folder", { path });
  toast(`The thread no longer works in ${name}. Its files stay as they are.`, { action: { label: "Undo", run: undo } });
}
