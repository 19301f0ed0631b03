import { ChevronsUpDown } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useMemo, useRef, useState } from "react";
import { Button, MiddleTruncate, ranked, Region, useStore, useWorkbench } from "tau/kit/view";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { type StageOwner, useAddedFolder } from "../common/api.ts";
import { type Act, change, changeAll, commentsOf, toggleViewed, type Verb } from "./actions.ts";
import { CommentRow } from "./comment-row.tsx";
import { placeOf, type ShownFile } from "./comments.ts";
import type { Gap } from "./context-lines.ts";
import { GapRow } from "./gap-row.tsx";
import { Counts, FileRow, HeadingRow, HunkRow } from "./head-rows.tsx";
import { ImageRow } from "./image-row.tsx";
import { stateOf } from "./kept.ts";
import { LineRow } from "./line-row.tsx";
import type { Changes } from "./loading.ts";
import { type Line, type LineNote, lineNotes } from "./protocol.ts";
import { type Row, type RowOf, rowsOf, viewedMarkOf } from "./rows.ts";
import { wantedFile } from "./scope.ts";
import { useCursor } from "./use-cursor.ts";
import { useExpansion } from "./use-expansion.ts";

const LINE_HEIGHT = 20;
const MAX_LISTED_FILES = 100;

interface DiffListProps extends StageOwner {
  changes: Changes;
  act: Act;
  /** What is shown in place of a diff that has no files. */
  children: ReactNode;
}

export function DiffList({ thread, cwd, changes, act, children }: DiffListProps): ReactNode {
  const workbench = useWorkbench();
  const { standing, turn } = changes;
  const folder = useAddedFolder(thread);
  const origin = { thread, cwd, turn };
  const [files, reveal] = useExpansion(changes.files, origin);
  const { comments, viewed, split: splitting } = stateOf(workbench);
  const [marks, split] = [useStore(viewed), useStore(splitting)];
  const viewedMarks = useMemo(() => new Set(marks), [marks]);
  // Typing in a comment moves no row.
  const ids = useStore(comments, (all) =>
    commentsOf(all, thread, folder)
      .map(({ id }) => id)
      .join(),
  );
  const [notes, setNotes] = useState<Record<string, readonly LineNote[]>>({});
  const offer = useCallback(
    (name: string, offered: readonly LineNote[]) => setNotes((all) => ({ ...all, [name]: offered })),
    [],
  );
  const rows = useMemo(
    () =>
      rowsOf(
        files,
        ids.split(",").flatMap((id) => comments.current.get(id) ?? []),
        viewedMarks,
        split,
        Object.values(notes).flat(),
      ),
    [files, ids, comments, viewedMarks, split, notes],
  );
  const frame = useRef<HTMLElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const { at, moveTo, noticeFocus, onKeyDown } = useCursor(rows, frame, list);
  const [topPath, setTopPath] = useState<string>();
  const wanted = useStore(wantedFile);
  useEffect(() => {
    if (!wanted || wanted.turn !== turn) return;
    wantedFile.set(undefined);
    const file = files.find(({ path }) => path === wanted.path);
    if (file) moveTo(file.key, "start");
  }, [wanted, turn, files, moveTo]);

  const comment = ({ file, hunk }: RowOf<"lines">, line: Line): void => {
    for (const { id, text } of commentsOf(comments.current, thread, folder))
      if (!text.trim()) comments.put(id, undefined);
    const id = crypto.randomUUID();
    comments.put(id, { ...placeOf(file, hunk, line, turn), id, thread, folder, text: "" });
    moveTo(id);
  };
  const run = (verb: Verb, file: ShownFile, hunk?: number): void => {
    // The button is about to be removed, and the focus would be lost with it.
    frame.current?.focus();
    act(verb, () => change(workbench, cwd, verb, { file, hunk }, act));
  };
  const moveAll = (group: "unstaged" | "staged"): void => {
    frame.current?.focus();
    act(group, () => changeAll(workbench, cwd, group, files));
  };
  const expand = ({ file, gap: whole }: RowOf<"gap">, gap: Gap): void => {
    // The row goes once all of its lines show, and the focus would be lost with it.
    if (gap === whole) frame.current?.focus({ preventScroll: true });
    workbench.attempt(() => reveal(file, gap));
  };
  const leave = (index: number): void => {
    const above = rows.slice(0, index).findLast(({ kind }) => kind === "lines" || kind === "file");
    frame.current?.focus();
    moveTo(above?.key);
  };
  const goToFile = (): void => {
    const all = files.map(({ key, path, group }) => ({
      id: key,
      label: path,
      note: group,
      run: () => moveTo(key, "start"),
    }));
    workbench.commands.openPalette({
      title: "Go to a changed file",
      rows: (_, query) => ranked(all, query).slice(0, MAX_LISTED_FILES),
    });
  };
  const draw = (row: Row, index: number): ReactNode => {
    switch (row.kind) {
      case "heading":
        return <HeadingRow row={row} moveAll={moveAll} />;
      case "gap":
        return <GapRow row={row} reveal={(gap) => expand(row, gap)} />;
      case "image":
        return <ImageRow row={row} origin={origin} />;
      case "note":
        return <p className="review-note">{row.text}</p>;
      case "file": {
        const open = (): void =>
          workbench.attempt(() =>
            workbench.stage.openFile({ cwd, path: `${standing.root}/${row.file.path}` }, { preview: false }),
          );
        return (
          <FileRow
            row={row}
            open={open}
            run={(verb) => run(verb, row.file)}
            toggleViewed={() => toggleViewed(workbench, row.file)}
          />
        );
      }
      case "hunk":
        return <HunkRow row={row} run={(verb) => run(verb, row.file, row.index)} />;
      case "lines":
        return <LineRow row={row} hasCursor={index === at} comment={(line) => comment(row, line)} />;
      case "line-note":
        return row.note.content;
      case "comment":
        return <CommentRow row={row} leave={() => leave(index)} />;
    }
  };

  const totals = useMemo(() => {
    const sum = (of: (file: ShownFile) => number): number => files.reduce((total, file) => total + of(file), 0);
    const seen = sum((file) => Number(viewedMarks.has(viewedMarkOf(file))));
    return { seen, added: sum(({ added }) => added), removed: sum(({ removed }) => removed) };
  }, [files, viewedMarks]);
  const top = files.find(({ path }) => path === topPath) ?? files[0];
  return (
    <>
      <Region slot={lineNotes} props={{ thread, cwd, offer }} />
      {top && (
        <div className="review-bar">
          <Button
            look="ghost"
            className="review-jump"
            aria-label={`Go to a file, now at ${top.path}`}
            onClick={goToFile}
          >
            <MiddleTruncate text={top.path} />
            <ChevronsUpDown />
          </Button>
          <span className="review-progress">
            {totals.seen} of {files.length} viewed
          </span>
          <Counts {...totals} />
        </div>
      )}
      <section ref={frame} className="review-list" aria-label="Changes" tabIndex={0} onKeyDown={onKeyDown}>
        {rows.length > 0 && (
          <Virtualizer
            ref={list}
            data={rows}
            itemSize={LINE_HEIGHT}
            keepMounted={[at]}
            onScroll={(offset) => setTopPath(rows[list.current?.findItemIndex(offset + 1) ?? 0]?.file?.path)}
          >
            {(row, index) => (
              <div
                key={row.key}
                className="review-row"
                data-cursor={index === at || undefined}
                onFocus={() => noticeFocus(row.key, index)}
              >
                {draw(row, index)}
              </div>
            )}
          </Virtualizer>
        )}
        {files.length === 0 && children}
      </section>
    </>
  );
}
