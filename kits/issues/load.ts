import { Refusal } from "tau/kit";
import type { Workbench } from "tau/kit/view";
import { inWorktree, onBranch, workspace } from "../workspace/protocol.ts";
import { issues, type Loaded } from "./protocol.ts";
import { parseReference } from "./reference.ts";

/** A new thread gets a worktree, or the request's branch, unless the user has chosen where it works. */
function chooseFolder({ drafts }: Workbench, id: string, { branch, context }: Loaded): void {
  const { fresh } = drafts.of(id);
  if (!fresh || (fresh.ownFolder ? Object.keys(fresh.ownFolder.choice).length > 0 : fresh.isFolderChosen)) return;
  drafts.change(id, { fresh: { ...fresh, ownFolder: branch ? onBranch(branch, context.source) : inWorktree() } });
}

export async function load(
  workbench: Workbench,
  id: string,
  reference: string,
): Promise<{ context: Loaded["context"]; placed?: () => void } | undefined> {
  const { cwd, draft } = workbench.composers.of(id);
  if (cwd === undefined) return undefined;
  const reading = workbench.peer.ask(issues, "read", { cwd, reference });
  // An address on some other site stays text.
  const loaded = await (parseReference(reference)?.host
    ? reading.catch(Refusal.ignore("not-found", "invalid"))
    : reading);
  if (!loaded || !draft.fresh) return loaded ?? undefined;
  const checkout = await workbench.peer.ask(workspace, "checkout", { cwd }).catch(Refusal.ignore("not-found"));
  // The draft was moved to another project meanwhile, where the reference means something else.
  if (workbench.composers.of(id).cwd !== cwd) return undefined;
  if (loaded.note) workbench.toast(loaded.note);
  const needsWorktree =
    checkout?.head && checkout.repository === undefined && checkout.branch !== (loaded.branch?.name ?? null);
  return needsWorktree ? { ...loaded, placed: () => chooseFolder(workbench, id, loaded) } : loaded;
}
