import type { ReactNode } from "react";
import { Button, format, useWorkbench, type Workbench } from "tau/kit/view";
import { Dialog } from "tau/kit/widgets";
import { awaitingTrust, SETUP_LABELS, SETUP_SETTINGS } from "./project-settings.ts";

interface TrustDialogProps {
  project: string;
  settings: [string, string][];
  choose: (trusts: boolean) => void;
}

function TrustDialog({ project, settings, choose }: TrustDialogProps): ReactNode {
  const { overlay } = useWorkbench();
  const answer = (trusts: boolean) => (): void => {
    choose(trusts);
    overlay.close();
  };
  return (
    <Dialog title="Run the project's setup?">
      <p>
        <strong>{format.folderName(project)}</strong> has setup steps for new worktrees. If you trust the project, they
        run with your permissions, and the project's other settings and extensions apply too.
      </p>
      {settings.map(([name, text]) => (
        <div key={name} className="workspace-group">
          <span className="quiet">{SETUP_LABELS[name]}</span>
          {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls */}
          <pre className="workspace-scroll script-lines" tabIndex={0}>
            {text}
          </pre>
        </div>
      ))}
      <Dialog.Actions verb="Trust and run" onClick={answer(true)}>
        <Button onClick={answer(false)}>Skip setup</Button>
      </Dialog.Actions>
    </Dialog>
  );
}

/** Asks before a new worktree's set-up would be left out. Resolves with whether the prompt is to be sent. */
export async function confirmSetup({ config, overlay }: Workbench, project: string): Promise<boolean> {
  const view = config.of(project);
  const settings = awaitingTrust(view.current, SETUP_SETTINGS);
  const { promise, resolve } = Promise.withResolvers<boolean | undefined>();
  overlay.set(<TrustDialog project={project} settings={settings} choose={resolve} />);
  const stop = overlay.subscribe(() => resolve(undefined));
  const trusts = await promise.finally(stop);
  if (trusts) await view.trust(true);
  return trusts !== undefined;
}
