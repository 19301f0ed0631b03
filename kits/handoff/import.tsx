import { type ReactNode, useCallback, useState } from "react";
import { counted, host, messageOf } from "tau/kit";
import {
  Button,
  folderName,
  RuntimeMark,
  shortPath,
  Skeleton,
  toast,
  useLoaded,
  useRuntimes,
  useWatched,
  useWorkbench,
} from "tau/kit/view";
import { Dialog, SettingRow, SettingsSection, Switch, useCloseOverlay } from "tau/kit/widgets";

function ImportDialog({ runtime: { id: runtime, label } }: { runtime: { id: string; label: string } }): ReactNode {
  const workbench = useWorkbench();
  const { peer, overlay } = workbench;
  const close = useCloseOverlay();
  const home = useWatched(workbench.host, (info) => info.home);
  const { value: found, error } = useLoaded(
    useCallback(() => peer.ask(host, "conversations", { runtime }), [peer, runtime]),
  );
  const [left, setLeft] = useState<ReadonlySet<string>>(new Set());
  const [state, setState] = useState<{ busy?: boolean; problem?: string }>({});
  const fresh = found?.filter(({ thread }) => thread === undefined) ?? [];
  const conversations = fresh.filter(({ cwd }) => !left.has(cwd)).map(({ id }) => id);
  const run = async (): Promise<void> => {
    const shown = overlay.current;
    setState({ busy: true });
    const { threads, problems } = await peer.ask(host, "import", { runtime, conversations });
    if (overlay.current === shown) close();
    toast(`Imported ${counted(threads.length, "conversation")} from ${label}.`);
    if (problems.length > 0)
      toast(`${counted(problems.length, "conversation")} could not be read. ${problems[0]}`, {
        level: "warning",
        sticky: true,
      });
  };
  const problem = error ?? state.problem;
  return (
    <Dialog title={`Import from ${label}`}>
      {!found && !error && <Skeleton label={`Asking ${label} for its conversations`} lines={3} />}
      {found && fresh.length === 0 && (
        <p className="quiet">{label} keeps no conversation that is not a thread already.</p>
      )}
      <div className="import-projects">
        {[...Map.groupBy(fresh, ({ cwd }) => cwd)].map(([cwd, own]) => (
          <SettingRow
            key={cwd}
            id={cwd}
            label={folderName(cwd)}
            about={`${counted(own.length, "conversation")} in ${shortPath(cwd, home)}`}
          >
            <Switch
              label={folderName(cwd)}
              value={!left.has(cwd)}
              onChange={() => setLeft(left.symmetricDifference(new Set([cwd])))}
            />
          </SettingRow>
        ))}
      </div>
      {problem && (
        <p className="field-error" role="alert">
          {problem}
        </p>
      )}
      <div className="dialog-actions">
        <Button onClick={close}>{fresh.length > 0 && !state.busy ? "Cancel" : "Close"}</Button>
        {fresh.length > 0 && (
          <Button
            look="primary"
            disabled={state.busy || conversations.length === 0}
            onClick={() => void run().catch((refusal: unknown) => setState({ problem: messageOf(refusal) }))}
          >
            {state.busy ? "Importing…" : `Import ${counted(conversations.length, "conversation")}`}
          </Button>
        )}
      </div>
    </Dialog>
  );
}

export default function ImportSection(): ReactNode {
  const { overlay, host: info } = useWorkbench();
  const kinds = useWatched(info, ({ runtimeKinds }) => runtimeKinds);
  const sources = useRuntimes().filter(
    ({ kind, catalog }) => catalog?.program?.executable && kinds?.some(({ id, imports }) => id === kind && imports),
  );
  return (
    sources.length > 0 && (
      <SettingsSection
        title="Earlier conversations"
        about="An imported conversation is a thread that you can search and go on with."
      >
        {sources.map((runtime) => (
          <SettingRow
            key={runtime.id}
            id={`import ${runtime.id}`}
            label={`From ${runtime.label}`}
            icon={<RuntimeMark runtime={runtime.id} />}
          >
            <Button onClick={() => overlay.set(<ImportDialog runtime={runtime} />)}>Import…</Button>
          </SettingRow>
        ))}
      </SettingsSection>
    )
  );
}
