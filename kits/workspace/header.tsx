import { FileDiff, FolderGit2, GitBranch } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { counted, type ThreadInfo } from "tau/kit";
import {
  Button,
  commands,
  deferred,
  Menu,
  type MenuEntry,
  Store,
  useAddedFolder,
  useSlot,
  useStore,
  useWorkbench,
} from "tau/kit/view";
import { branch, merge, remove, publishEntries, worktrees } from "./actions.tsx";
import { AheadAndBehind } from "./distance.tsx";
import { type Seen, useCheckout } from "./hooks.ts";
import { OtherChanges } from "./other-changes.tsx";
import { OverlapWarning } from "./overlap-warning.tsx";
import { syncEntries } from "./syncing.tsx";
import { nameOf } from "./words.ts";

const GitAction = deferred(() => import("./git-action.tsx"));

/** The header's two regions share one question to Git. */
const onScreen = new Store<Seen | undefined>(undefined);

/** What shows the changed files: the first of these commands that is there, with its text. */
const OPENERS = [
  ["review.open", "working"],
  ["files.show", "changed"],
];

export function BranchFact({ info }: { info: ThreadInfo }): ReactNode {
  const added = useAddedFolder(info.id);
  const {
    cwd,
    project = cwd,
    folderMissing,
  } = added === undefined
    ? info
    : { cwd: added, project: info.addedProjects?.[info.addedFolders?.indexOf(added) ?? 0], folderMissing: false };
  const workbench = useWorkbench();
  const seen = useStore(onScreen);
  if (seen?.cwd !== cwd || folderMissing) return null;
  const { checkout, error } = seen;
  if (!checkout) return error && <span data-tooltip={error}>Git failed</span>;
  const ofWorktree: MenuEntry[] = [
    { label: "Merge back…", run: () => merge(workbench, cwd) },
    { label: "Remove this worktree…", run: () => remove(workbench, cwd) },
    "separator",
  ];
  const entries = (): MenuEntry[] => [
    ...syncEntries(workbench, cwd, checkout),
    ...publishEntries(workbench),
    ...(checkout.repository ? ofWorktree : []),
    { label: "Switch branch…", run: () => branch(workbench, cwd) },
    { label: "Worktrees…", run: () => worktrees(workbench, cwd) },
    { label: "Open in…", run: () => workbench.commands.run("workspace.editors") },
    { label: "Project settings…", run: () => workbench.settingsRoute.set({ page: "workspace", project }) },
  ];
  return (
    <span className="branch-place">
      <Menu entries={entries}>
        <button type="button" className="branch-fact cut" aria-label={`Branch: ${nameOf(checkout)}`}>
          {checkout.repository ? <FolderGit2 /> : <GitBranch />}
          {nameOf(checkout)}
        </button>
      </Menu>
      <AheadAndBehind checkout={checkout} />
    </span>
  );
}

export default function HeaderActions({ info }: { info: ThreadInfo }): ReactNode {
  const { id } = info;
  const cwd = useAddedFolder(id) ?? info.cwd;
  const workbench = useWorkbench();
  const { checkout, error } = useCheckout(id, cwd);
  useEffect(() => onScreen.set({ cwd, checkout, error }), [cwd, checkout, error]);
  const offered = useSlot(commands);
  const [opener] = OPENERS.flatMap(([wanted, text]) =>
    offered
      .filter((command) => command.id === wanted)
      .map(
        ({ run }) =>
          () =>
            run?.(workbench, text),
      ),
  );
  const count = checkout?.changed ?? 0;
  const words = `${counted(count, "file")} changed`;
  const label = (
    <>
      <FileDiff />
      <span className="changed-words">{words}</span>
      <span className="changed-count" aria-hidden>
        {count.toLocaleString()}
      </span>
    </>
  );
  return (
    <>
      <OtherChanges info={info} shown={cwd} shownRoot={checkout?.root} open={opener} />
      {checkout && (count > 0 || Boolean(checkout.base?.ahead)) && <OverlapWarning cwd={cwd} checkout={checkout} />}
      {count > 0 &&
        (opener ? (
          <Button look="ghost" aria-label={words} onClick={() => workbench.attempt(opener)}>
            {label}
          </Button>
        ) : (
          <span className="changed-files quiet hstack">{label}</span>
        ))}
      {(count > 0 || checkout?.unpushed) && <GitAction key={cwd} next={count > 0 ? "commit" : "push"} />}
    </>
  );
}
