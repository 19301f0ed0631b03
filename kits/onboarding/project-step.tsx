import { FolderOpen } from "lucide-react";
import { type ReactNode, useCallback, useState } from "react";
import { threads } from "tau/kit";
import { Button, format, ProjectMark, Skeleton, useLoaded, useWatched, useWorkbench } from "tau/kit/view";
import type { ComposerState } from "../common/api.ts";
import { Choices } from "./choices.tsx";
import { survey } from "./protocol.ts";

const SHOWN_PROJECTS = 4;

export function ProjectStep({ composer: { id, cwd } }: { composer: ComposerState }): ReactNode {
  const { peer, host, navigation, attempt } = useWorkbench();
  const home = useWatched(host, (info) => info.home);
  const [first] = useState(cwd);
  const { value, error } = useLoaded(
    useCallback(() => Promise.all([peer.ask(threads, "projects", {}), peer.ask(survey, "look", {})]), [peer]),
  );
  const [known = [], { repositories = [] } = {}] = value ?? [];
  const found = new Set(
    [first ?? [], known.flatMap(({ path, missing }) => (missing ? [] : path)), repositories].flat(),
  );
  const paths = new Set([[...found].slice(0, SHOWN_PROJECTS), cwd ?? []].flat());
  const choices = [...paths].map((path) => ({
    value: path,
    name: format.folderName(path),
    about: format.shortPath(path, home),
    mark: <ProjectMark path={path} />,
  }));
  return (
    <>
      <p>A project is the folder that the agent works in, usually a Git repository.</p>
      {paths.size > 0 && (
        <Choices label="Project" choices={choices} chosen={cwd} choose={(path) => navigation.moveDraft(id, path)} />
      )}
      {!value && !error && <Skeleton label="Looking for projects" lines={1} />}
      {error && <p className="caption">Tau could not look for projects: {error}</p>}
      {value && paths.size === 0 && <p className="caption">No Git repositories were found in your home folder.</p>}
      <Button
        icon={FolderOpen}
        aria-haspopup="dialog"
        onClick={({ currentTarget }) => attempt(() => navigation.pickProject(id, currentTarget))}
      >
        {paths.size > 0 ? "Choose another folder…" : "Choose a folder…"}
      </Button>
    </>
  );
}
