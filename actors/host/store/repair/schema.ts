// What the tables of a store look like in each format, and where in the file they begin.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod/mini";
import { jsonOf } from "../../../../machines/json.ts";
import { readIfValid } from "../../../system/small-file.ts";
import { backupFolder } from "../backup-files.ts";
import { Database } from "../database.ts";
import { migrate } from "../migrations.ts";
import type { TreeKind, Value } from "./cells.ts";
import { rulesOf } from "./tables.ts";

/** The last format whose stores have no layout file. */
const FORMAT_WITHOUT_LAYOUT = 6;

const layout = z.object({ version: z.int(), roots: z.record(z.string(), z.int()) });
/** The format, and the first page of each table and index. It stands in for a damaged header or schema page. */
export type Layout = z.infer<typeof layout>;

function layoutOf(database: Database): Layout {
  const sql = "SELECT name, rootpage FROM sqlite_schema WHERE rootpage > 0";
  const roots = database.all<{ name: string; rootpage: number }>(sql).map(({ name, rootpage }) => [name, rootpage]);
  return { version: database.version, roots: Object.fromEntries(roots) as Layout["roots"] };
}

const layoutFile = (store: string): string => join(backupFolder(store), "layout.json");

export function savedLayout(store: string): Layout | undefined {
  // One that is missing or damaged is written again at the next start.
  return readIfValid(layoutFile(store), layout);
}

/** Call it after anything that moves a table: a migration, or a VACUUM. */
export function saveLayout(store: string, database: Database): void {
  const text = JSON.stringify(layoutOf(database));
  if (text === JSON.stringify(savedLayout(store))) return;
  mkdirSync(backupFolder(store), { recursive: true });
  writeFileAtomic.sync(layoutFile(store), text, { fsync: false });
}

/** Such a store was empty when its tables were created, so they begin where those of any new one do. */
export function layoutWithoutFile(migrations: readonly string[]): Layout {
  const database = new Database(":memory:");
  migrate(database, migrations.slice(0, FORMAT_WITHOUT_LAYOUT));
  const found = layoutOf(database);
  database.close();
  return found;
}

interface Column {
  readonly name: string;
  readonly type: string;
  readonly notnull: number;
  readonly dflt_value: string | null;
  readonly pk: number;
}

export interface TableSchema {
  readonly name: string;
  readonly kind: TreeKind;
  /** In the order in which a row stores them. */
  readonly columns: readonly string[];
  /** The positions of the primary key's columns. */
  readonly key: readonly number[];
  /** The position of an INTEGER PRIMARY KEY, which is stored as the row id alone, or -1. */
  readonly rowidColumn: number;
  /** The index that holds each row's key. */
  readonly keyIndex?: string;
  fits(values: readonly Value[]): boolean;
}

const TYPE_CHECKS: Readonly<Record<string, (value: Value) => boolean>> = {
  TEXT: (value) => typeof value === "string",
  INTEGER: Number.isInteger,
  REAL: Number.isFinite,
  BLOB: (value) => value instanceof Uint8Array,
};

function describe(database: Database, name: string, hasRowid: boolean, fewestColumns: number): TableSchema {
  const declared = database.all<Column>("SELECT * FROM pragma_table_info(?)", name);
  const key = declared.filter(({ pk }) => pk > 0).toSorted((a, b) => a.pk - b.pk);
  const columns = hasRowid ? declared : [...key, ...declared.filter(({ pk }) => pk === 0)];
  const sql = "SELECT name FROM pragma_index_list(?) WHERE origin = 'pk'";
  const keyIndex = hasRowid ? database.get<{ name: string }>(sql, name)?.name : undefined;
  const rowidColumn = hasRowid && !keyIndex ? columns.findIndex(({ pk }) => pk > 0) : -1;
  const { json = [] } = rulesOf(name);
  const fitsColumn = (column: Column, value: Value | undefined, position: number): boolean => {
    // A row that was written before a column was added ends before it.
    if (value === undefined) return !column.notnull || column.dflt_value !== null;
    if (value === null) return !column.notnull || position === rowidColumn;
    return (
      (TYPE_CHECKS[column.type]?.(value) ?? true) &&
      (!json.includes(column.name) || jsonOf(value as string) !== undefined)
    );
  };
  return {
    name,
    kind: hasRowid ? "table" : "index",
    columns: columns.map((column) => column.name),
    key: key.map((column) => columns.indexOf(column)),
    rowidColumn,
    keyIndex,
    fits: (values) =>
      values.length >= fewestColumns &&
      values.length <= columns.length &&
      columns.every((column, position) => fitsColumn(column, values[position], position)),
  };
}

/** Runs the migrations on an empty database, and describes the tables that they leave. */
export function createTables(database: Database, migrations: readonly string[]): TableSchema[] {
  const sql = "SELECT name, ncol, wr FROM pragma_table_list WHERE type = 'table' AND name NOT GLOB 'sqlite_*'";
  const fewestColumns = new Map<string, number>();
  let tables: { name: string; ncol: number; wr: number }[] = [];
  for (let version = 1; version <= migrations.length; version++) {
    migrate(database, migrations.slice(0, version));
    tables = database.all(sql);
    for (const { name, ncol } of tables) fewestColumns.set(name, Math.min(ncol, fewestColumns.get(name) ?? ncol));
  }
  return tables.map(({ name, wr }) => describe(database, name, wr === 0, fewestColumns.get(name) ?? 0));
}
