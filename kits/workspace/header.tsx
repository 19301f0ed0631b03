import { FileDiff, FolderGit2, GitBranch } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { counted } from "tau/kit";
import { Button, commands, deferred, Menu, Store, useSlot, useStore, useWorkbench } from "tau/kit/view";
import { type MenuEntry, type ThreadInfo, useAddedFolder } from "../common/api.ts";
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

const filesChanged = (count: number): string => `${counted(count, "file")} changed`;

function useOpener(): (() => unknown) | undefined {
  const workbench = useWorkbench();
  const offered = useSlot(commands);
  for (const [wanted, text] of OPENERS) {
    const command = offered.find(({ id }) => id === wanted);
    if (command) return () => command.run?.(workbench, text);
  }
  return undefined;
}

function ChangedFact({ count }: { count: number }): ReactNode {
  const workbench = useWorkbench();
  const opener = useOpener();
  const form = useStore(workbench.form);
  if (!opener) return <span>{filesChanged(count)}</span>;
  return (
    form === "desktop" && (
      <span>
        <button type="button" className="changed-fact" onClick={() => workbench.attempt(opener)}>
          {filesChanged(count)}
        </button>
      </span>
    )
  );
}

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
    <>
      <span className="branch-place">
        <Menu entries={entries}>
          <button type="button" className="branch-fact cut" aria-label={`Branch: ${nameOf(checkout)}`}>
            {checkout.repository ? <FolderGit2 /> : <GitBranch />}
            {nameOf(checkout)}
          </button>
        </Menu>
        <AheadAndBehind checkout={checkout} />
      </span>
      {checkout.changed > 0 && <ChangedFact count={checkout.changed} />}
    </>
  );
}

export default function HeaderActions({ info }: { info: ThreadInfo }): ReactNode {
  const { id } = info;
  const cwd = useAddedFolder(id) ?? info.cwd;
  const workbench = useWorkbench();
  const { checkout, error } = useCheckout(id, cwd);
  useEffect(() => onScreen.set({ cwd, checkout, error }), [cwd, checkout, error]);
  const opener = useOpener();
  const count = checkout?.changed ?? 0;
  // The line of facts is too low for a finger, so a touch screen has a button here instead.
  const isTouched = useStore(workbench.form) !== "desktop";
  return (
    <>
      <OtherChanges info={info} shown={cwd} shownRoot={checkout?.root} open={opener} />
      {checkout && (count > 0 || Boolean(checkout.base?.ahead)) && <OverlapWarning cwd={cwd} checkout={checkout} />}
      {count > 0 && isTouched && opener && (
        <Button look="ghost" icon={FileDiff} aria-label={filesChanged(count)} onClick={() => workbench.attempt(opener)}>
          {count.toLocaleString()}
        </Button>
      )}
      {(count > 0 || checkout?.unpushed) && <GitAction key={cwd} next={count > 0 ? "commit" : "push"} />}
    </>
  );
}
