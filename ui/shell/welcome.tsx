import { ChevronDown, FolderPlus } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { useLock } from "../access.ts";
import type { ComposerState } from "../composer/state.ts";
import { folderName } from "../format.ts";
import { useWatched } from "../hooks.ts";
import { useRuntimeInfo } from "../models/marks.tsx";
import { Button } from "../primitives/button.tsx";
import { Region } from "../primitives/region.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { draftActions } from "../slots.ts";
import { ProjectMark } from "../threads/project-mark.tsx";
import { knownProjects } from "../threads/projects.ts";
import { useWorkbench } from "../workbench.ts";

export function ProjectPill({ composer: { id, cwd } }: { composer: ComposerState }): ReactNode {
  const workbench = useWorkbench();
  const name = cwd === undefined ? "Add project…" : folderName(cwd);
  return (
    <Button
      look="pill"
      aria-haspopup="dialog"
      aria-label={`Project: ${name}`}
      data-tooltip={cwd}
      onClick={({ currentTarget }) => attempt(() => workbench.navigation.pickProject(id, currentTarget))}
    >
      {cwd === undefined ? <FolderPlus /> : <ProjectMark path={cwd} />}
      <span className="cut">{name}</span>
      <ChevronDown />
    </Button>
  );
}

function placeOf({ draft: { fresh } }: ComposerState): string {
  if (fresh?.addedFolders?.length) return fresh.ownFolder ? "separate copies of these folders" : "these folders";
  return fresh?.ownFolder ? "a separate copy of this folder" : "this folder";
}

/** A new thread's empty conversation. */
export function Welcome({ composer }: { composer: ComposerState }): ReactNode {
  const workbench = useWorkbench();
  const { id, cwd } = composer;
  const agent = useRuntimeInfo(composer.runtime)?.label ?? "Pi";
  const lock = useLock();
  const hasThreads = useWatched(workbench.list, ({ rows }) => rows.length > 0);

  // A draft without a project takes the one last worked in, as soon as there is one.
  useEffect(() => {
    if (cwd !== undefined || !hasThreads) return;
    attempt(async () => {
      const [latest] = await knownProjects(workbench);
      const { fresh } = workbench.drafts.of(id);
      if (latest && fresh && fresh.cwd === undefined)
        workbench.drafts.change(id, { fresh: { ...fresh, cwd: latest.path } });
    });
  }, [workbench, id, cwd, hasThreads]);

  if (lock) {
    return (
      <div className="welcome column vstack">
        <h2>{hasThreads ? "Pick a thread to follow" : "There are no threads yet"}</h2>
        <p>You can watch agents work here, but this device cannot send prompts.</p>
      </div>
    );
  }
  return (
    <div className="welcome column vstack">
      <h2>{cwd === undefined ? "Choose a project to start" : `What should ${folderName(cwd)} do next?`}</h2>
      <p>
        {cwd === undefined
          ? `Choose a folder for ${agent} to work in.`
          : `Describe a change or ask a question, and ${agent} gets to work in ${placeOf(composer)}.`}
      </p>
      <div className="pills">
        <Region slot={draftActions} props={{ composer }} />
      </div>
    </div>
  );
}
