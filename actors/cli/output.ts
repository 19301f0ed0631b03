/** Text from a model or a file must not be able to control the terminal. */
export function withoutControlCharacters(text: string): string {
  return text.replaceAll(/(?![\n\t])\p{Cc}/gu, (control) => (control === "\r" ? "" : "\uFFFD"));
}

/** Puts a text on one line, without control characters. */
export function oneLine(text: string): string {
  return withoutControlCharacters(text.replaceAll(/\s+/g, " ").trim());
}

/** Quotes a path if it has characters that could be mistaken for part of the line. */
export function quotedPath(path: string): string {
  return /[\p{Cc}"]/u.test(path) ? JSON.stringify(path) : path;
}

/** Writes text to standard output. Control characters are replaced only on a terminal. */
export function write(text: string): void {
  process.stdout.write(process.stdout.isTTY ? withoutControlCharacters(text) : text);
}

/** Prints a line to standard output. */
export function print(text: string): void {
  write(`${text}\n`);
}

/** Prints a value as one line of JSON. */
export function printJson(value: unknown): void {
  print(JSON.stringify(value));
}

/** Prints a line to standard error, for progress and errors that a script should not read. */
export function tell(text: string): void {
  process.stderr.write(`${withoutControlCharacters(text)}\n`);
}

/** Prints rows with every column but the last padded to its widest cell. */
export function printTable(rows: readonly (readonly string[])[]): void {
  const cells = rows.map((row) => row.map(oneLine));
  const widths = cells.reduce<number[]>(
    (widest, row) => row.map((cell, column) => Math.max(widest[column] ?? 0, cell.length)),
    [],
  );
  const lines = cells.map((row) =>
    row.map((cell, column) => cell.padEnd(column < row.length - 1 ? (widths[column] ?? 0) : 0)).join("  "),
  );
  if (lines.length > 0) print(lines.join("\n"));
}

/** Formats a time as a local date with hours and minutes. */
export function formatTime(at: number): string {
  return new Date(at).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" });
}

/** Prints rows as a table or as JSON. With no rows, it says `nothing` on standard error. */
export function printList<Row>(
  rows: readonly Row[],
  json: boolean | undefined,
  cellsOf: (row: Row) => string[],
  nothing: string,
): void {
  if (json) printJson(rows);
  else if (rows.length === 0) tell(nothing);
  else printTable(rows.map(cellsOf));
}
