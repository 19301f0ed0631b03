import { ArchiveRestore } from "lucide-react";
import { type ReactNode, useState } from "react";
import { counted } from "tau/kit";
import { Button, Callout, Empty, format, Skeleton, useLoaded, useWatched, useWorkbench } from "tau/kit/view";
import { SettingRow, SettingsSection, TextInput } from "tau/kit/widgets";
import { type CopyRow, recovery } from "./protocol.ts";
import { RestoreDialog } from "./restore-dialog.tsx";

const ROWS_AT_ONCE = 100;

function describeFiles(paths: readonly string[], count: number): string {
  const names = paths.map((path) => path.slice(path.lastIndexOf("/") + 1)).join(", ");
  return count > paths.length ? `${names} and ${counted(count - paths.length, "other file")}` : names;
}

export default function RecoveryPage(): ReactNode {
  const { host, overlay } = useWorkbench();
  const home = useWatched(host, (info) => info.home) ?? "";
  const [revision, setRevision] = useState(0);
  const [shown, setShown] = useState(ROWS_AT_ONCE);
  const [search, setSearch] = useState("");
  const reload = (): void => setRevision((earlier) => earlier + 1);
  const { value: copies, error } = useLoaded(recovery, "list", { search: search.trim() }, revision);
  const rowFor = ({ id, at, title, folder, files, firstPaths }: CopyRow): ReactNode => (
    <SettingRow
      key={id}
      id={id}
      label={title}
      about={`${format.moment(at)} · ${describeFiles(firstPaths, files)} in ${format.shortPath(folder, home)}`}
    >
      <Button onClick={() => overlay.set(<RestoreDialog id={id} restored={reload} />)}>Restore…</Button>
    </SettingRow>
  );
  return (
    <SettingsSection
      title="Saved copies"
      about="Before Tau deletes or overwrites files for you, it saves a copy of them. Each copy is kept for 30 days."
    >
      {(search !== "" || (copies?.length ?? 0) > 1) && (
        <TextInput search label="Search by file name" value={search} onChange={setSearch} />
      )}
      {error !== undefined ? (
        <Callout
          level="error"
          title="The saved copies could not be read"
          actions={<Button onClick={reload}>Try again</Button>}
        >
          <p role="alert">{error}</p>
        </Callout>
      ) : !copies ? (
        <Skeleton label="Reading the saved copies" />
      ) : copies.length === 0 && search !== "" ? (
        <Empty icon={ArchiveRestore} title="No saved copies match" />
      ) : copies.length === 0 ? (
        <Empty icon={ArchiveRestore} title="Nothing to restore">
          <p>A copy appears here when you rewind a thread, revert a file, keep a race's result or remove a worktree.</p>
        </Empty>
      ) : (
        copies.slice(0, shown).map(rowFor)
      )}
      {copies && copies.length > shown && (
        <Button look="ghost" onClick={() => setShown(shown + ROWS_AT_ONCE)}>
          Show older copies
        </Button>
      )}
    </SettingsSection>
  );
}
