import { commands, deferred, type Workbench } from "tau/kit/view";
import type { MenuEntry } from "../common/api.ts";
import { workspace } from "./protocol.ts";

export { fetch, pull, update } from "./syncing.tsx";

/** Other kits' commands that review, commit and publish a branch's work. */
const PUBLISH_COMMANDS = [
  "review.open",
  "review.commit",
  "review.push",
  "requests.open",
  "requests.visit",
  "landing.land",
];

export function publishEntries(workbench: Workbench): MenuEntry[] {
  return PUBLISH_COMMANDS.flatMap((wanted) => workbench.registry.read(commands).find(({ id }) => id === wanted) ?? [])
    .filter(({ available }) => available?.(workbench) !== false)
    .map(({ id, title }) => ({ label: title, run: () => workbench.commands.run(id) }));
}

const BranchPicker = deferred(() => import("./branch-picker.tsx"));
const CloneDialog = deferred(() => import("./clone-dialog.tsx"));
const MergeDialog = deferred(() => import("./merge-dialog.tsx"));
const RemoveDialog = deferred(() => import("./remove-dialog.tsx"));
const WorktreesDialog = deferred(() => import("./worktrees-dialog.tsx"));

export const clone = ({ overlay }: Workbench): void => overlay.set(<CloneDialog />);
export const branch = ({ overlay }: Workbench, cwd: string): void => overlay.set(<BranchPicker cwd={cwd} />);
export const worktrees = ({ overlay }: Workbench, cwd: string): void => overlay.set(<WorktreesDialog cwd={cwd} />);
export const merge = ({ overlay }: Workbench, cwd: string): void => overlay.set(<MergeDialog cwd={cwd} />);

export async function remove({ peer, overlay }: Workbench, cwd: string): Promise<void> {
  const checkout = await peer.ask(workspace, "checkout", { cwd });
  overlay.set(<RemoveDialog path={checkout?.root ?? cwd} />);
}
