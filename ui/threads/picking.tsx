import { threads } from "../../machines/protocol/threads.ts";
import { focusComposer } from "../composer/field.ts";
import { folderName } from "../format.ts";
import { toast } from "../primitives/toasts.tsx";
import type { Workbench } from "../workbench.ts";
import { ProjectPicker } from "./project-picker.tsx";
import { type Offer, offerOf } from "./projects.ts";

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
  const { drafts, overlay, stages } = workbench;
  const pick = (cwd: string): void => {
    if (cwd !== drafts.of(id).fresh?.cwd) {
      stages.drop(() => true, id);
      drafts.change(id, { fresh: { at: drafts.of(id).fresh?.at ?? Date.now(), cwd } });
    }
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
  overlay.set(<ProjectPicker title={`The new place of ${folderName(from)}`} projects={[]} places={[]} pick={pick} />);
}
