/** Text from a model or a file must not steer the terminal. */
export function withoutControlCharacters(text: string): string {
  return text.replaceAll(/(?![\n\t])\p{Cc}/gu, (control) => (control === "\r" ? "" : "\uFFFD"));
}

export function oneLine(text: string): string {
  return withoutControlCharacters(text.replaceAll(/\s+/g, " ").trim());
}

/** In quotes where its characters could be mistaken for the line's own. */
export function quotedPath(path: string): string {
  return /[\p{Cc}"]/u.test(path) ? JSON.stringify(path) : path;
}

/** To a pipe or a file, text goes exactly as it is. */
export function write(text: string): void {
  process.stdout.write(process.stdout.isTTY ? withoutControlCharacters(text) : text);
}

export function print(text: string): void {
  write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value));
}

/** Progress and errors, for the person rather than the script. */
export function tell(text: string): void {
  process.stderr.write(`${withoutControlCharacters(text)}\n`);
}

/** Pads every column but the last to its widest cell. */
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

export function formatTime(at: number): string {
  return new Date(at).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" });
}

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
