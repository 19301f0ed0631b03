// Parses Git's unified format. The page and the host share this parser, so that they agree on each hunk.

/** One line of a hunk. */
export interface Line {
  readonly sign: "+" | "-" | " ";
  readonly text: string;
  /** Its number before the change, and after it. */
  readonly old?: number;
  readonly new?: number;
  /** The file ends here, without a newline. */
  unended?: boolean;
}

/** A run of changed lines with the unchanged lines around it. */
export interface Hunk {
  readonly old: { readonly start: number; readonly count: number };
  readonly new: { readonly start: number; readonly count: number };
  readonly heading: string;
  readonly lines: Line[];
}

/** The changes to one file in a patch. */
export interface FilePatch {
  path: string;
  /** Its name before a rename. */
  from?: string;
  status: "modified" | "added" | "deleted" | "renamed";
  kind: "text" | "binary" | "link" | "submodule";
  modeChange?: string;
  /** Its modes and blob ids before and after, so this differs whenever the change does. */
  version: string;
  /** The lines that name the file to `git apply`. */
  header: string;
  added: number;
  removed: number;
  readonly hunks: Hunk[];
}

const FILE_START = "diff --git ";
const HUNK_START = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?(.*)/s;
const LINES_PER_STEP = 4000;
const ESCAPES: Readonly<Record<string, string>> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };

function unquoted(name: string): string {
  if (!name.startsWith('"')) return name;
  return name
    .slice(1, -1)
    .replaceAll(/((?:\\[0-7]{3})+)|\\(.)/g, (_, octal: string | undefined, letter: string) =>
      octal === undefined
        ? (ESCAPES[letter] ?? letter)
        : new TextDecoder().decode(Uint8Array.from(octal.split("\\").slice(1), (byte) => Number.parseInt(byte, 8))),
    );
}

function fileAt(line: string): FilePatch {
  // A name may itself contain " b/". Both names have the same length, except in a rename, which lists them again.
  const names = line.slice(FILE_START.length);
  const path = unquoted(names.slice((names.length + 1) / 2)).slice("b/".length);
  return { path, status: "modified", kind: "text", version: "", header: `${line}\n`, added: 0, removed: 0, hunks: [] };
}

function readHeaderLine(file: FilePatch, line: string): void {
  if (/^(---|\+\+\+) /.test(line)) file.header += `${line}\n`;
  else if (/^(Binary files|GIT binary patch)/.test(line)) file.kind = "binary";
  else if (line.startsWith("rename from ")) file.from = unquoted(line.slice("rename from ".length));
  else if (line.startsWith("rename to "))
    [file.status, file.path] = ["renamed", unquoted(line.slice("rename to ".length))];
  else if (/^(index|(old|new|new file|deleted file) mode) /.test(line)) {
    file.version += `${line};`;
    if (line.startsWith("new file")) file.status = "added";
    if (line.startsWith("deleted file")) file.status = "deleted";
    if (line.startsWith("new mode")) file.modeChange = line.endsWith("755") ? "Now executable" : "No longer executable";
    if (line.endsWith(" 120000")) file.kind = "link";
    if (line.endsWith(" 160000")) file.kind = "submodule";
  }
}

/** Parses a patch as `readPatch` does, but yields every few thousand lines so that a page can draw. */
export function* readPatchInSteps(patch: string): Generator<void, FilePatch[]> {
  const files: FilePatch[] = [];
  let file: FilePatch | undefined;
  let hunk: Hunk | undefined;
  let [old, now] = [0, 0];
  for (let at = 0, read = 1; at < patch.length; read++) {
    if (read % LINES_PER_STEP === 0) yield;
    const end = patch.indexOf("\n", at);
    const line = patch.slice(at, end < 0 ? undefined : end);
    at += line.length + 1;
    if (file && hunk && line.startsWith("\\")) {
      const last = hunk.lines.at(-1);
      if (last) last.unended = true;
    } else if (file && hunk && (old < hunk.old.start + hunk.old.count || now < hunk.new.start + hunk.new.count)) {
      const sign = line[0] === "+" || line[0] === "-" ? line[0] : " ";
      const text = line.slice(1);
      hunk.lines.push({ sign, text, old: sign === "+" ? undefined : old++, new: sign === "-" ? undefined : now++ });
      if (sign === "+") file.added++;
      if (sign === "-") file.removed++;
    } else if (line.startsWith(FILE_START)) {
      files.push((file = fileAt(line)));
      hunk = undefined;
    } else if (HUNK_START.test(line)) {
      // Agents send one file's hunks with no header.
      if (!file) files.push((file = fileAt(FILE_START)));
      const [, oldStart, oldCount = 1, newStart, newCount = 1, heading = ""] = HUNK_START.exec(line) ?? [];
      [old, now] = [Number(oldStart), Number(newStart)];
      const [before, after] = [Number(oldCount), Number(newCount)];
      hunk = { old: { start: old, count: before }, new: { start: now, count: after }, heading, lines: [] };
      file.hunks.push(hunk);
    } else if (file && !hunk) readHeaderLine(file, line);
  }
  return files;
}

/** Parses Git's unified diff into its files, hunks and lines. */
export function readPatch(patch: string): FilePatch[] {
  const steps = readPatchInSteps(patch);
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** A line as a diff is drawn. */
export interface DiffLine {
  readonly sign: string;
  readonly number: string;
  readonly text: string;
}

/** The hunks' lines, each with its number, and a line without a number between two hunks. */
export function diffLinesOf(files: readonly FilePatch[]): DiffLine[] {
  return files
    .flatMap(({ hunks }) => hunks)
    .flatMap(({ lines }, at) => [
      ...(at > 0 ? [{ sign: " ", number: "", text: "⋯" }] : []),
      ...lines.map(({ sign, text, ...line }) => ({
        sign,
        number: String(line.new ?? line.old),
        text: text.replace(/\r$/, ""),
      })),
    ]);
}
