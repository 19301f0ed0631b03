import { type Database, sqliteCodeOf } from "../database.ts";
import type { TreeKind, Value } from "./cells.ts";
import type { TableSchema } from "./schema.ts";
import type { FoundRow, Tree, TreeReader } from "./trees.ts";

const SQLITE_CONSTRAINT = 19;

export type RowFilter = (table: string, values: readonly Value[]) => boolean;

/** Copies what can be read of one table into a new store, and keeps count of what cannot. */
export class TableSalvage implements Tree {
  readonly schema: TableSchema;
  readonly kind: TreeKind;
  readonly fits: TableSchema["fits"];
  /** The keys of the rows that were taken although they may be out of date. */
  readonly old: Value[][] = [];
  readonly #target: Database;
  readonly #keeps: RowFilter;
  readonly #uncertain: FoundRow[] = [];
  #isComplete = false;
  #rows = 0;
  /** The keys that are still missing, if the table's index lists all of its rows. */
  #missing: Map<string, Value[]> | undefined;

  constructor(schema: TableSchema, target: Database, keeps: RowFilter) {
    this.schema = schema;
    this.kind = schema.kind;
    this.fits = (values) => schema.fits(values);
    this.#target = target;
    this.#keeps = keeps;
  }

  /** Every row that the table had was read as it last was. */
  get isComplete(): boolean {
    return this.#isComplete;
  }

  /** The keys of the lost rows, or `undefined` if they are unknown. */
  get lost(): Value[][] | undefined {
    return this.#isComplete ? [] : this.#missing && [...this.#missing.values()];
  }

  read(reader: TreeReader, root: number): void {
    this.#isComplete = true;
    if (!reader.walk(root, this)) this.#isComplete = false;
  }

  found(row: FoundRow): void {
    this.#rows++;
    if (!row.isCurrent) this.#uncertain.push(row);
    if (!row.isCurrent || !this.#insert(row)) this.#isComplete = false;
  }

  /** Learns from the table's index which rows are missing. An index that is damaged too tells nothing. */
  compareWithIndex(reader: TreeReader, root: number): void {
    const { name, columns, key } = this.schema;
    const sql = `SELECT 1 FROM "${name}" WHERE ${key.map((position) => `"${columns[position]}" = ?`).join(" AND ")}`;
    const missing = new Map<string, Value[]>();
    let isSure = true;
    let entries = 0;
    const isWhole = reader.walk(root, {
      kind: "index",
      fits: (values) => values.length === key.length + 1,
      found: ({ values, isCurrent }) => {
        const found = values.slice(0, -1);
        isSure &&= isCurrent;
        entries++;
        if (!this.#target.get(sql, ...found)) missing.set(JSON.stringify(found), found);
      },
    });
    // With as many rows as entries, a key that differs is damage in the index.
    if (!isWhole || !isSure || (this.#isComplete && entries === this.#rows)) return;
    this.#missing = missing;
    this.#isComplete = missing.size === 0;
  }

  /** Takes the rows that were found in the damaged file and may be out of date. */
  takeUncertain(): void {
    for (const row of this.#uncertain.splice(0)) this.#takeOld(row);
  }

  /** `backup` is in the same format. */
  fillFrom(backup: Database): void {
    const { name, columns, kind } = this.schema;
    const sql = `SELECT ${kind === "table" ? "rowid" : "NULL"} AS _rowid, * FROM "${name}"`;
    for (const row of backup.each<Record<string, Value>>(sql)) {
      const values = columns.map((column) => row[column] ?? null);
      if (this.fits(values)) this.#takeOld({ rowid: (row._rowid as number | null) ?? undefined, values });
    }
  }

  #takeOld(row: Omit<FoundRow, "isCurrent">): void {
    const key = this.schema.key.map((position) => row.values[position] ?? null);
    const text = JSON.stringify(key);
    // The index does not list it, so it was deleted.
    if (this.#isComplete || this.#missing?.has(text) === false) return;
    // A newer row may have been given its row id.
    if (!this.#insert(row) && !(this.schema.keyIndex && this.#insert({ values: row.values }))) return;
    this.#missing?.delete(text);
    this.old.push(key);
  }

  /** Row ids are kept, since they give the order of some tables and tell the rows of others apart. */
  #insert({ rowid, values }: Omit<FoundRow, "isCurrent">): boolean {
    const { name, columns, rowidColumn } = this.schema;
    if (!this.#keeps(name, values)) return true;
    const isStored = (_: unknown, position: number): boolean => position < values.length && position !== rowidColumn;
    const names = [
      ...(rowid === undefined ? [] : ["rowid"]),
      ...columns.filter(isStored).map((column) => `"${column}"`),
    ];
    const sql = `INSERT OR IGNORE INTO "${name}" (${names.join()}) VALUES (${names.map(() => "?").join()})`;
    try {
      return this.#target.run(sql, ...(rowid === undefined ? [] : [rowid]), ...values.filter(isStored)) > 0;
    } catch (error) {
      if (sqliteCodeOf(error) === SQLITE_CONSTRAINT) return false;
      throw error;
    }
  }
}
