import { Refusal } from "tau/kit";
import type { Workbench } from "tau/kit/view";
import { inWorktree, onBranch, workspace } from "../workspace/protocol.ts";
import { issues, type Loaded } from "./protocol.ts";
import { parseReference } from "./reference.ts";

/** A new thread gets a worktree, or the request's branch, unless the user has chosen where it works. */
async function chooseFolder({ drafts, peer }: Workbench, id: string, cwd: string, { branch }: Loaded): Promise<void> {
  const checkout = await peer.ask(workspace, "checkout", { cwd }).catch(Refusal.ignore("not-found"));
  const { fresh } = drafts.of(id);
  if (!fresh || !checkout?.head || checkout.repository !== undefined || checkout.branch === (branch?.name ?? null))
    return;
  if (fresh.ownFolder ? Object.keys(fresh.ownFolder.choice).length > 0 : fresh.isFolderChosen) return;
  drafts.change(id, { fresh: { ...fresh, ownFolder: branch ? onBranch(branch) : inWorktree() } });
}

export async function load(
  workbench: Workbench,
  id: string,
  reference: string,
): Promise<Loaded["context"] | undefined> {
  const { cwd, draft } = workbench.composers.of(id);
  if (cwd === undefined) return undefined;
  const reading = workbench.peer.ask(issues, "read", { cwd, reference });
  // An address on some other site stays text.
  const loaded = await (parseReference(reference)?.host
    ? reading.catch(Refusal.ignore("not-found", "invalid"))
    : reading);
  if (!loaded || !draft.fresh) return loaded?.context;
  if (loaded.note) workbench.toast(loaded.note);
  await chooseFolder(workbench, id, cwd, loaded);
  return loaded.context;
}
