import { ChevronDown, Download, FolderGit2, GitBranch, Laptop } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Button, deferred, Draft, Menu, useStore, useWorkbench } from "tau/kit/view";
import type { ComposerState, MenuEntry } from "../common/api.ts";
import { clone } from "./actions.tsx";
import { useCheckout } from "./hooks.ts";
import { defaultsToWorktree } from "./project-settings.ts";
import { inWorktree, KIT } from "./protocol.ts";
import { nameOf } from "./words.ts";

const BranchPicker = deferred(() => import("./branch-picker.tsx"));

function Place({ composer: { id, draft }, cwd }: { composer: ComposerState; cwd: string }): ReactNode {
  const { drafts, overlay, config } = useWorkbench();
  const { checkout, error } = useCheckout(id, cwd);
  const chosen = draft.fresh?.ownFolder?.kit === KIT ? draft.fresh.ownFolder.choice : undefined;
  const prefersWorktree = useStore(config.of(cwd), defaultsToWorktree) || checkout?.isBare === true;
  // A new thread in a worktree is meant to work in that one.
  const canHaveOne = checkout?.head !== undefined && checkout.repository === undefined;
  const takesDefault = prefersWorktree && canHaveOne && !draft.fresh?.ownFolder && !draft.fresh?.isFolderChosen;
  useEffect(() => {
    const { fresh } = drafts.of(id);
    if (takesDefault && fresh) drafts.change(id, { fresh: { ...fresh, ownFolder: inWorktree() } });
  }, [drafts, id, takesDefault]);
  const source = chosen?.source;
  const hasLostChip =
    source !== undefined && !Draft.attachedIn(draft).some(({ context }) => context?.source === source);
  useEffect(() => {
    const { fresh } = drafts.of(id);
    if (hasLostChip && fresh) drafts.change(id, { fresh: { ...fresh, ownFolder: inWorktree() } });
  }, [drafts, id, hasLostChip]);
  if (!checkout && !chosen)
    return (
      error && (
        <span className="quiet" data-tooltip={error}>
          Git failed
        </span>
      )
    );

  const choose = (choice?: Record<string, string>): void => {
    const { fresh } = drafts.of(id);
    if (fresh)
      drafts.change(id, { fresh: { ...fresh, isFolderChosen: true, ownFolder: choice && { kit: KIT, choice } } });
  };
  const entries = (): MenuEntry[] => [
    { label: "This checkout", checked: !chosen, run: () => choose() },
    {
      label: "New worktree",
      checked: chosen !== undefined,
      disabled: !checkout?.head,
      hint: checkout?.head ? undefined : "Needs a commit",
      run: () => choose(chosen ?? {}),
    },
  ];
  const place = chosen ? "New worktree" : "This checkout";
  const branch = chosen?.base ?? (checkout && nameOf(checkout));
  const pickBase = chosen && ((base: string): void => choose({ base }));
  return (
    <>
      <Menu entries={entries}>
        <Button look="pill" icon={chosen ? FolderGit2 : Laptop} aria-label={`Work in: ${place}`}>
          {place}
          <ChevronDown />
        </Button>
      </Menu>
      {chosen?.branch ? (
        <Menu entries={() => [{ label: "Start a new branch instead", run: () => choose({}) }]}>
          <Button look="pill" icon={GitBranch} aria-label={`Check out ${chosen.branch}`}>
            <span className="cut">{chosen.branch}</span>
            <ChevronDown />
          </Button>
        </Menu>
      ) : (
        branch && (
          <Button
            look="pill"
            icon={GitBranch}
            aria-haspopup="dialog"
            aria-label={chosen ? `Start from ${branch}` : `Branch: ${branch}`}
            onClick={({ currentTarget }) =>
              overlay.set(<BranchPicker cwd={cwd} anchor={currentTarget} pickBase={pickBase} />)
            }
          >
            <span className="cut">{chosen ? `from ${branch}` : branch}</span>
            <ChevronDown />
          </Button>
        )
      )}
    </>
  );
}

export default function DraftPills({ composer }: { composer: ComposerState }): ReactNode {
  const workbench = useWorkbench();
  if (composer.cwd !== undefined) return <Place composer={composer} cwd={composer.cwd} />;
  return (
    <Button look="pill" icon={Download} aria-haspopup="dialog" onClick={() => clone(workbench)}>
      Clone a repository…
    </Button>
  );
}
