import { type ReactNode, useCallback, useState } from "react";
import { counted, host, messageOf } from "tau/kit";
import { Button, format, RuntimeMark, Skeleton, useLoaded, useRuntimes, useWatched, useWorkbench } from "tau/kit/view";
import { Dialog, SettingRow, SettingsSection, Switch } from "tau/kit/widgets";

function aboutKnown(count: number): string {
  return count === 0 ? "" : ` (${count} already in Tau, and updated if changed)`;
}

function titlesOf(conversations: readonly { id: string; title: string }[]): string {
  const named = conversations.slice(0, 3).map(({ id, title }) => `“${title.slice(0, 80) || id}”`);
  return named.join(", ") + (conversations.length > 3 ? ` and ${conversations.length - 3} more` : "");
}

function ImportDialog({ runtime: { id: runtime, label } }: { runtime: { id: string; label: string } }): ReactNode {
  const workbench = useWorkbench();
  const { peer, overlay } = workbench;
  const home = useWatched(workbench.host, (info) => info.home);
  const { value: found, error } = useLoaded(
    useCallback(() => peer.ask(host, "conversations", { runtime }), [peer, runtime]),
  );
  const [left, setLeft] = useState<ReadonlySet<string>>(new Set());
  const [state, setState] = useState<{ busy?: boolean; problem?: string }>({});
  const missing = found?.filter(({ thread, outdated }) => thread === undefined || outdated) ?? [];
  const fresh = missing.filter(({ skip }) => skip === undefined);
  const skips = Map.groupBy(
    missing.filter(({ skip }) => skip !== undefined),
    ({ skip }) => skip,
  );
  const conversations = fresh.filter(({ cwd }) => !left.has(cwd)).map(({ id }) => id);
  const run = async (): Promise<void> => {
    const shown = overlay.current;
    setState({ busy: true });
    const { threads, updated, skipped, problems } = await peer.ask(host, "import", { runtime, conversations });
    if (overlay.current === shown) overlay.close();
    const imported = threads.length > 0 && `Imported ${counted(threads.length, "conversation")} from ${label}.`;
    const changed = updated.length > 0 && `Updated ${counted(updated.length, "thread")}.`;
    workbench.toast([imported, changed].filter(Boolean).join(" ") || `There was nothing new to import from ${label}.`);
    if (skipped.length > 0)
      workbench.toast(`Skipped ${counted(skipped.length, "conversation")}. ${skipped[0]}`, { sticky: true });
    if (problems.length > 0)
      workbench.toast(`${counted(problems.length, "conversation")} could not be read. ${problems[0]}`, {
        level: "warning",
        sticky: true,
      });
  };
  const problem = error ?? state.problem;
  return (
    <Dialog title={`Import from ${label}`}>
      {!found && !error && <Skeleton label={`Asking ${label} for its conversations`} lines={3} />}
      {found && fresh.length === 0 && <p className="quiet">{label} has nothing new to import.</p>}
      <div className="import-projects">
        {[...Map.groupBy(fresh, ({ cwd }) => cwd)].map(([cwd, own]) => (
          <SettingRow
            key={cwd}
            id={cwd}
            label={format.folderName(cwd)}
            about={`${counted(own.length, "conversation")} in ${format.shortPath(cwd, home)}${aboutKnown(own.filter(({ thread }) => thread).length)}`}
          >
            <Switch
              label={format.folderName(cwd)}
              value={!left.has(cwd)}
              onChange={() => setLeft(left.symmetricDifference(new Set([cwd])))}
            />
          </SettingRow>
        ))}
        {[...skips].map(([reason = "", own]) => (
          <SettingRow
            key={reason}
            id={reason}
            label={`${counted(own.length, "conversation")} will be skipped`}
            about={`${reason} ${titlesOf(own)}`}
          />
        ))}
      </div>
      {problem && (
        <p className="field-error" role="alert">
          {problem}
        </p>
      )}
      <Dialog.Actions
        cancel={fresh.length > 0 && !state.busy ? "Cancel" : "Close"}
        verb={
          fresh.length > 0 && (state.busy ? "Importing…" : `Import ${counted(conversations.length, "conversation")}`)
        }
        disabled={state.busy || conversations.length === 0}
        onClick={() => void run().catch((refusal: unknown) => setState({ problem: messageOf(refusal) }))}
      />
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
        about="Imported conversations become threads that you can search and continue."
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
