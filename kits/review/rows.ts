// Lays a diff out as the flat list that is drawn.
import { mediaTypeOf } from "../files/api.ts";
import { type Comment, lineOf, type ShownFile } from "./comments.ts";
import { type Gap, gapAt } from "./context-lines.ts";
import { noteOnEndings } from "./line-marks.ts";
import type { Hunk, Line, LineNote } from "./protocol.ts";
import { isLfsPointer } from "./versions.ts";

/** One line, or in the split view the old and the new one. */
class LinesRow {
  readonly kind = "lines";
  readonly file: ShownFile;
  readonly hunk: Hunk;
  readonly lines: readonly (Line | undefined)[];

  constructor(file: ShownFile, hunk: Hunk, lines: readonly (Line | undefined)[]) {
    this.file = file;
    this.hunk = hunk;
    this.lines = lines;
  }

  /** Made on demand, since few of a long diff's rows are ever drawn. */
  get key(): string {
    return `${this.file.key} ${this.lines[0]?.old} ${this.lines.at(-1)?.new}`;
  }
}

export type Row = { readonly key: string; readonly file?: ShownFile } & (
  | { readonly kind: "heading"; readonly text: string }
  | { readonly kind: "note"; readonly text: string }
  | { readonly kind: "file"; readonly file: ShownFile; readonly viewed: boolean }
  | { readonly kind: "hunk"; readonly file: ShownFile; readonly hunk: Hunk; readonly index: number }
  /** `index` is that of the hunk below it. */
  | { readonly kind: "gap"; readonly file: ShownFile; readonly gap: Gap; readonly index: number }
  | { readonly kind: "image"; readonly file: ShownFile; readonly mime: string }
  | LinesRow
  | { readonly kind: "line-note"; readonly note: LineNote }
  /** `line` is absent for a comment whose line is not drawn above it. */
  | { readonly kind: "comment"; readonly line?: Line }
);
export type RowOf<Kind extends Row["kind"]> = Row & { kind: Kind };

const MAX_NOTE_DRIFT = 100;
const GROUPS = { conflicts: "Conflicts", unstaged: "Not staged", staged: "Staged" };

/** The same for as long as the file's change is. */
export function viewedMarkOf({ path, version }: ShownFile): string {
  return `${path} ${version.replaceAll(/([\da-f]{7})[\da-f]+/g, "$1")}`;
}

/** Removed lines stand beside those that were added in their place. */
function sideBySide(lines: readonly Line[]): (Line | undefined)[][] {
  const pairs: (Line | undefined)[][] = [];
  let unmatched = 0;
  for (const line of lines) {
    const waiting = line.sign === "+" ? pairs[unmatched] : undefined;
    if (waiting) waiting[1] = line;
    else pairs.push([line.sign === "+" ? undefined : line, line.sign === "-" ? undefined : line]);
    if (waiting) unmatched++;
    else if (line.sign !== "-") unmatched = pairs.length;
  }
  return pairs;
}

/** A plain rename or a change of mode leaves an image as it was. */
function imageTypeOf(file: ShownFile): string | undefined {
  const { path, kind, version } = file;
  const mime = mediaTypeOf(path);
  const isImage =
    mime === "image/svg+xml"
      ? kind === "text"
      : (kind === "binary" || isLfsPointer(file)) && mime?.startsWith("image/");
  return isImage && version.includes("index ") ? mime : undefined;
}

function noteOn(file: ShownFile): string | undefined {
  const { kind, hunks, modeChange, status, group } = file;
  if (kind === "binary" && imageTypeOf(file)) return modeChange;
  if (kind === "binary") return "Binary, or over 8 MB, so its lines are not shown";
  if (kind !== "text") return kind === "link" ? "A symbolic link" : "A submodule";
  if (modeChange || hunks.length > 0) return [modeChange, noteOnEndings(file)].filter(Boolean).join(". ");
  if (group === "conflicts") return "No differences from this branch's version";
  return status === "renamed" ? "The contents are unchanged" : "An empty file";
}

/** The nearest line with the note's text, since lines move. A note whose line has changed is not drawn. */
function lineOfNote({ path, line: number, removed, code }: LineNote, files: readonly ShownFile[]): Line | undefined {
  const distance = (line: Line): number => Math.abs(((removed ? line.old : line.new) ?? Infinity) - number);
  const fits = (line: Line): boolean =>
    code === undefined ? distance(line) === 0 : distance(line) <= MAX_NOTE_DRIFT && line.text.trim() === code.trim();
  const lines = files.flatMap((file) => (file.path === path ? file.hunks.flatMap((hunk) => hunk.lines) : []));
  return lines.filter(fits).toSorted((a, b) => distance(a) - distance(b))[0];
}

export function rowsOf(
  files: readonly ShownFile[],
  comments: readonly Comment[],
  viewedMarks: ReadonlySet<string>,
  split: boolean,
  notes: readonly LineNote[] = [],
): Row[] {
  const onLine = Map.groupBy(comments, (comment) => lineOf(comment, files));
  const rows: Row[] = [];
  const notesOn = Map.groupBy(notes, (note) => lineOfNote(note, files));
  const addComments = (on: Line | undefined, file?: ShownFile, drawn = false): void => {
    if (drawn) notesOn.get(on)?.forEach((note) => rows.push({ kind: "line-note", key: note.key, file, note }));
    onLine.get(on)?.forEach(({ id }) => rows.push({ kind: "comment", key: id, file, line: drawn ? on : undefined }));
  };
  if (onLine.has(undefined))
    rows.push({ kind: "heading", key: "elsewhere", text: "Comments on lines that this diff no longer shows" });
  addComments(undefined);

  for (const [at, file] of files.entries()) {
    const { key, group } = file;
    if (group && group !== files[at - 1]?.group) rows.push({ kind: "heading", key: group, text: GROUPS[group], file });
    const viewed = viewedMarks.has(viewedMarkOf(file));
    rows.push({ kind: "file", key, file, viewed });
    const note = viewed ? undefined : noteOn(file);
    if (note) rows.push({ kind: "note", key: `${key} note`, file, text: note });
    const mime = viewed ? undefined : imageTypeOf(file);
    if (mime) rows.push({ kind: "image", key: `${key} image`, file, mime });
    const hidesLines = viewed || (mime !== undefined && isLfsPointer(file));
    const addGap = (index: number): void => {
      const gap = hidesLines ? undefined : gapAt(file, index);
      if (gap) rows.push({ kind: "gap", key: `${key} gap ${index}`, file, gap, index });
    };
    for (const [index, hunk] of file.hunks.entries()) {
      addGap(index);
      if (hidesLines) {
        for (const line of hunk.lines) addComments(line, file);
        continue;
      }
      rows.push({ kind: "hunk", key: `${key} @${index}`, file, hunk, index });
      for (const lines of split ? sideBySide(hunk.lines) : hunk.lines.map((line) => [line])) {
        rows.push(new LinesRow(file, hunk, lines));
        if (comments.length + notes.length === 0) continue;
        const [first, second] = lines;
        if (first) addComments(first, file, true);
        if (second && second !== first) addComments(second, file, true);
      }
    }
    addGap(file.hunks.length);
  }
  return rows;
}
