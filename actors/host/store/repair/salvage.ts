import { Refusal } from "../../../../machines/protocol/refusal.ts";
import type { Database } from "../database.ts";
import { MIGRATIONS } from "../migrations.ts";
import { PageFile } from "./page-file.ts";
import { createTables, type Layout, layoutWithoutFile } from "./schema.ts";
import { type RowFilter, TableSalvage } from "./table-salvage.ts";
import { TreeReader } from "./trees.ts";

/** No Tau will have this many migrations, so a higher number is damage. */
const MAX_FORMAT = 10_000;

export function isFormat(version: number): boolean {
  return version >= 1 && version <= MAX_FORMAT;
}

export function newerFormat(path: string, version: number): Refusal {
  const formats = `format ${version}; this one reads up to ${MIGRATIONS.length}`;
  return new Refusal(
    "failed",
    `${path} was written by a newer Tau (${formats}). Update Tau. The file was not changed.`,
  );
}

function readRoots(reader: TreeReader, known: Layout["roots"]): Map<string, number> {
  const current = new Map<string, number>();
  reader.walk(1, {
    kind: "table",
    fits: ([type, name, , root]) => typeof type === "string" && typeof name === "string" && typeof root === "number",
    found: ({ values: [, name, , root], isCurrent }) => isCurrent && current.set(name as string, root as number),
  });
  return new Map([...Object.entries(known), ...current]);
}

export interface SalvageOptions {
  readonly layout?: Layout;
  readonly migrations?: readonly string[];
  readonly keeps?: RowFilter;
}

/**
 * Copies every row that is readable and current from a damaged store into an empty database, in the store's own format.
 * It changes nothing in the damaged files. Call it inside a transaction.
 */
export function salvage(path: string, target: Database, options: SalvageOptions = {}): TableSalvage[] {
  const { migrations = MIGRATIONS, layout = layoutWithoutFile(migrations), keeps = () => true } = options;
  const file = new PageFile(path);
  try {
    const version = file.version !== undefined && isFormat(file.version) ? file.version : layout.version;
    if (version > migrations.length) throw newerFormat(path, version);
    const reader = new TreeReader(file);
    const roots = readRoots(reader, layout.roots);
    const schemas = createTables(target, migrations.slice(0, version));
    // The rows that triggers once inserted are already among the salvaged rows.
    const triggers = target.all<{ name: string; sql: string }>(
      "SELECT name, sql FROM sqlite_schema WHERE type = 'trigger'",
    );
    for (const { name } of triggers) target.exec(`DROP TRIGGER "${name}"`);
    const tables = schemas.map((schema) => new TableSalvage(schema, target, keeps));
    for (const table of tables) table.read(reader, roots.get(table.schema.name) ?? 0);

    const damaged = tables.filter(({ isComplete }) => !isComplete);
    if (damaged.length > 0) reader.adoptOrphans(damaged);
    // Also for a table that looks whole: a damaged count of cells hides rows without a trace.
    for (const table of tables) {
      const { keyIndex } = table.schema;
      if (keyIndex) table.compareWithIndex(reader, roots.get(keyIndex) ?? 0);
    }
    for (const { sql } of triggers) target.exec(sql);
    return tables;
  } finally {
    file.close();
  }
}
