import { FolderGit2 } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Button, Callout, format, useActor, useStore, useWorkbench } from "tau/kit/view";
import type { ComposerState, ThreadInfo } from "../common/api.ts";
import { useAwaitsTrust } from "./hooks.ts";
import { projectsToSetUp, SETUP_SETTINGS } from "./project-settings.ts";
import { workspace } from "./protocol.ts";

/** A small repository is checked out by then, and the card would only flash. */
const SHOWN_AFTER_MS = 500;

function Progress({
  info: { id, cwd: own, addedFolders = [], resumable, phase, outcome },
}: {
  info: ThreadInfo;
}): ReactNode {
  const workbench = useWorkbench();
  const { peer } = workbench;
  const setups = useActor(workspace)?.setups ?? {};
  // A thread's worktrees are set up one after the other.
  const cwd = [own, ...addedFolders].find((folder) => (setups[folder]?.state ?? "ready") !== "ready") ?? own;
  const { state, output, lacksFiles, problem = outcome?.reason } = setups[cwd] ?? {};
  const [isSlow, setSlow] = useState(false);
  useEffect(() => {
    const timer = setTimeout(setSlow, SHOWN_AFTER_MS, true);
    return () => clearTimeout(timer);
  }, []);
  const running = phase !== undefined || state === "preparing";
  // A blocked prompt, even a held one, may still move the branch, so its files are not to be checked out yet.
  const isEarly = !running && workbench.views.view(id)?.queue.some(({ blocked }) => blocked);
  if (state === "ready" || isEarly || (running && !isSlow)) return null;
  const resume = (): Promise<void> => workbench.composers.resume(id);
  const skip = async (): Promise<void> => {
    await peer.ask(workspace, "skip-setup", { cwd });
    if (!phase && resumable) await resume();
  };
  return (
    <section className="worktree-setup" aria-label="Worktree setup">
      <Callout
        level={running ? "info" : "warning"}
        icon={FolderGit2}
        title={running ? `${lacksFiles ? "Checking out" : "Setting up"} the worktree` : "The worktree is not set up"}
        actions={
          <>
            {!running && resumable && <Button onClick={() => workbench.attempt(resume)}>Try again</Button>}
            {!lacksFiles && <Button onClick={() => workbench.attempt(skip)}>Skip setup</Button>}
          </>
        }
      >
        <p>
          {running
            ? "Your prompt will run when this has finished."
            : (problem ?? "Setup will run before the next turn.")}
        </p>
      </Callout>
      {output && (
        // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls
        <pre className="workspace-scroll setup-output" tabIndex={0}>
          <span>{output}</span>
        </pre>
      )}
    </section>
  );
}

function TrustNote({ project }: { project: string }): ReactNode {
  const { settingsRoute, config } = useWorkbench();
  // While the user has not decided, sending the prompt asks.
  const isRefused = useStore(config.of(project), (levels) => levels?.trusted === false);
  if (!useAwaitsTrust(project, ...SETUP_SETTINGS) || !isRefused) return null;
  return (
    <div className="worktree-setup">
      <Callout
        level="info"
        title={`The setup of ${format.folderName(project)} was skipped`}
        actions={<Button onClick={() => settingsRoute.set({ page: "workspace", project })}>Review…</Button>}
      >
        <p>The setup script runs, and its files are copied, only if you trust the project.</p>
      </Callout>
    </div>
  );
}

export default function SetupCard({ composer }: { composer: ComposerState }): ReactNode {
  const { info } = composer;
  return (
    <>
      {info?.unprepared && (info.project ?? info.addedFolders) && <Progress key={info.id} info={info} />}
      {projectsToSetUp(composer).map((project) => (
        <TrustNote key={project} project={project} />
      ))}
    </>
  );
}
