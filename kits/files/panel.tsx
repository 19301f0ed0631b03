import {
  ChevronDown,
  ChevronRight,
  FileDiff,
  FileText,
  FolderOpen,
  FolderX,
  Plus,
  Search,
  TextSearch,
} from "lucide-react";
import { type KeyboardEvent, type ReactNode, useCallback, useEffect, useId, useMemo, useRef, useState } from "react";
import { messageOf } from "tau/kit";
import {
  Button,
  Empty,
  Menu,
  Skeleton,
  useLoaded,
  useStore,
  useWorkbench,
  useWorkRevision,
  type Workbench,
} from "tau/kit/view";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import type { StageOwner } from "../common/api.ts";
import { changedViewOf } from "./changed-view.ts";
import { type Change, type Entry, files } from "./protocol.ts";
import { askToDelete, askToRename, entriesFor, entriesToCreate, type Tree } from "./tree-actions.tsx";
import "./panel.css";

interface Row extends Entry {
  readonly path: string;
  readonly depth: number;
}

async function rowsUnder(
  workbench: Workbench,
  cwd: string,
  folder: string,
  open: ReadonlySet<string>,
  depth = 1,
): Promise<Row[]> {
  const rows = (await workbench.peer.ask(files, "list", { cwd, path: folder })).map(async (entry) => {
    const path = folder ? `${folder}/${entry.name}` : entry.name;
    const inside =
      entry.isFolder && open.has(path)
        ? await rowsUnder(workbench, cwd, path, open, depth + 1).catch((error: unknown) =>
            workbench.toast(messageOf(error), { level: "error" }),
          )
        : [];
    return [{ ...entry, path, depth }, ...(inside ?? [])];
  });
  return (await Promise.all(rows)).flat();
}

const MARKS = { modified: "M", added: "A", deleted: "D", conflicted: "!", "contains changes": "•" };
type Mark = keyof typeof MARKS;

function marksOf(changes: readonly Change[]): Map<string, Mark> {
  const marks = new Map<string, Mark>();
  for (const { path, how } of changes) {
    // A repository inside this one is named with a slash at its end.
    for (const { index } of path.matchAll(/\//g)) marks.set(path.slice(0, index), "contains changes");
    marks.set(path, how);
  }
  return marks;
}

function ChangeMark({ mark }: { mark: Mark | undefined }): ReactNode {
  return (
    mark && (
      <span className="file-changed" role="img" aria-label={mark}>
        {MARKS[mark]}
      </span>
    )
  );
}

export default function FilesPanel({ thread, cwd }: StageOwner): ReactNode {
  const workbench = useWorkbench();
  const { attempt, stages, stage, commands } = workbench;
  const id = useId();
  const list = useRef<VirtualizerHandle>(null);
  const [open, setOpen] = useState<ReadonlySet<string>>(new Set());
  const [cursor, setCursor] = useState<string>();
  const changedOnly = useStore(changedViewOf) === thread;
  const revision = useWorkRevision(thread);
  const { value: treeRows, error } = useLoaded(
    useCallback(() => rowsUnder(workbench, cwd, "", open), [workbench, cwd, open]),
    revision,
  );
  const changes = useLoaded(files, "changed", { cwd }, revision).value;
  const marks = useMemo(() => changes && marksOf(changes), [changes]);
  const rows = changedOnly ? changes?.map(({ path }) => ({ path, name: path, isFolder: false, depth: 1 })) : treeRows;
  // When the cursor's row goes, the next one takes its place.
  const [lastAt, setLastAt] = useState(0);
  const found = rows?.findIndex(({ path }) => path === cursor) ?? -1;
  if (found >= 0 && found !== lastAt) setLastAt(found);
  const at = found >= 0 ? found : Math.max(0, Math.min(lastAt, (rows?.length ?? 0) - 1));
  /** What a menu is for: the row under the pointer, or after a key, the cursor's. */
  const [pressed, setPressed] = useState<Row>();
  useEffect(() => {
    if (cursor !== undefined) list.current?.scrollToIndex(at, { align: "nearest" });
  }, [at, cursor]);

  const toggle = (path: string): void => setOpen(open.symmetricDifference(new Set([path])));
  const reveal = (path: string): void => {
    setOpen((before) => before.union(new Set(path.matchAll(/\//g).map(({ index }) => path.slice(0, index)))));
    setCursor(path);
  };
  const actions: Tree = { workbench, cwd, reveal };
  // On the stage a file covers the tree, so previews cannot be browsed there.
  const isInDrawer = (): boolean => stages.of(thread).actor.getSnapshot().context.drawer === "files";
  const choose = ({ path, isFolder }: Row, preview: boolean): void => {
    setCursor(path);
    const view = changedOnly ? "diff" : undefined;
    if (isFolder) toggle(path);
    else attempt(() => stage.openFile({ cwd, path }, { view, preview: preview && isInDrawer() }));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const row = rows?.[at];
    setPressed(row);
    // A Mac's keyboard has no Delete key, and deletes a file with Command and Backspace.
    const key = event.metaKey && event.key === "Backspace" ? "Delete" : event.key;
    if (!row || event.altKey || event.ctrlKey || (event.metaKey && key !== "Delete")) return;
    const moveTo = (next?: Row): unknown => next && setCursor(next.path);
    const act = {
      ArrowDown: () => moveTo(rows[at + 1]),
      ArrowUp: () => moveTo(rows[at - 1]),
      Home: () => moveTo(rows[0]),
      End: () => moveTo(rows.at(-1)),
      ArrowRight: () => row.isFolder && (open.has(row.path) ? moveTo(rows[at + 1]) : toggle(row.path)),
      ArrowLeft: () =>
        open.has(row.path) ? toggle(row.path) : moveTo(rows.slice(0, at).findLast(({ depth }) => depth < row.depth)),
      Enter: () => choose(row, false),
      " ": () => choose(row, true),
      F2: () => askToRename(actions, row),
      Delete: () => askToDelete(actions, row),
    }[key];
    if (act) event.preventDefault();
    act?.();
  };

  // The element stays the same while it loads, so that it can take the focus at once.
  const tree = rows?.length && {
    role: "tree",
    "aria-label": changedOnly ? "Changed files" : "Files of the project",
    "aria-activedescendant": `${id}-${at}`,
  };
  return (
    <>
      <div className="file-finders hstack">
        <Button look="ghost" icon={Search} onClick={() => commands.run("files.open")}>
          Go to file
        </Button>
        <Button look="ghost" icon={TextSearch} onClick={() => commands.run("files.search")}>
          <span className="cut">Search in the project</span>
        </Button>
        <span className="grow" />
        <Menu align="end" entries={() => entriesToCreate(actions, cursor === undefined ? undefined : rows?.[at])}>
          <Button icon={Plus} label="New file or folder" />
        </Menu>
        <Button
          icon={FileDiff}
          label="Only changed files"
          aria-pressed={changedOnly}
          onClick={() => changedViewOf.set(changedOnly ? undefined : thread)}
        />
      </div>
      <Menu on="context" entries={() => entriesFor(actions, pressed)} title={() => pressed?.path}>
        <div
          className="file-tree"
          data-pressed={(pressed !== undefined && pressed.path === cursor) || undefined}
          data-takes-focus
          tabIndex={0}
          onKeyDown={onKeyDown}
          onPointerDownCapture={() => setPressed(undefined)}
          {...tree}
        >
          {error !== undefined ? (
            <Empty icon={FolderX} title="The folder cannot be listed">
              {error}
            </Empty>
          ) : !rows ? (
            <Skeleton label="Loading the files" lines={6} />
          ) : rows.length === 0 && changedOnly ? (
            <Empty icon={FileDiff} title="No changed files">
              In a Git repository, files that differ from the last commit appear here.
            </Empty>
          ) : rows.length === 0 ? (
            <Empty icon={FolderOpen} title="This folder is empty">
              Files appear here as the agent writes them.
            </Empty>
          ) : (
            <Virtualizer ref={list} data={rows} keepMounted={[at]}>
              {(row, index) => (
                <div
                  key={row.path}
                  id={`${id}-${index}`}
                  className="file-row hstack"
                  role="treeitem"
                  aria-level={row.depth}
                  aria-selected={index === at}
                  aria-expanded={row.isFolder ? open.has(row.path) : undefined}
                  style={{ "--depth": row.depth }}
                  onPointerDown={() => setPressed(row)}
                  onContextMenu={() => setCursor(row.path)}
                  onClick={({ detail }) => choose(row, detail < 2)}
                >
                  {!row.isFolder ? <FileText /> : open.has(row.path) ? <ChevronDown /> : <ChevronRight />}
                  <span className="cut grow">{row.name}</span>
                  <ChangeMark mark={marks?.get(row.path)} />
                </div>
              )}
            </Virtualizer>
          )}
        </div>
      </Menu>
    </>
  );
}
