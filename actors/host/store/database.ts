import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";

type Parameter = SQLInputValue | boolean | undefined;

const SQLITE_CORRUPT = 11;
const SQLITE_NOTADB = 26;

export function sqliteCodeOf(error: unknown): number | undefined {
  // The low byte is the primary result code.
  return error instanceof Error && "errcode" in error ? Number(error.errcode) & 0xff : undefined;
}

export function isDamage(error: unknown): boolean {
  return sqliteCodeOf(error) === SQLITE_CORRUPT || sqliteCodeOf(error) === SQLITE_NOTADB;
}

/** An SQLite connection that prepares each statement once. */
export class Database {
  readonly #connection: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  constructor(path: string, { readOnly = false } = {}) {
    this.#connection = new DatabaseSync(path, { readOnly, timeout: 5000 });
  }

  get version(): number {
    return this.get<{ user_version: number }>("PRAGMA user_version")?.user_version ?? 0;
  }

  exec(script: string): void {
    this.#connection.exec(script);
  }

  /** Returns how many rows changed. */
  run(sql: string, ...parameters: Parameter[]): number {
    return Number(this.#prepare(sql).run(...bind(parameters)).changes);
  }

  get<Row>(sql: string, ...parameters: Parameter[]): Row | undefined {
    return this.#prepare(sql).get(...bind(parameters)) as Row | undefined;
  }

  all<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.#prepare(sql).all(...bind(parameters)) as Row[];
  }

  each<Row>(sql: string, ...parameters: Parameter[]): Iterable<Row> {
    return this.#prepare(sql).iterate(...bind(parameters)) as Iterable<Row>;
  }

  transaction<Result>(work: () => Result): Result {
    if (this.#connection.isTransaction) return work();
    this.exec("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.exec("COMMIT");
      return result;
    } catch (error) {
      // A full disk has rolled back already.
      if (this.#connection.isTransaction) this.#connection.exec("ROLLBACK");
      throw error;
    }
  }

  /** For a write that a power cut may take: it reaches the disk with the next one that is synced. */
  runUnsynced(sql: string, ...parameters: Parameter[]): void {
    this.exec("PRAGMA synchronous = NORMAL");
    try {
      this.run(sql, ...parameters);
    } finally {
      this.exec("PRAGMA synchronous = FULL");
    }
  }

  close(): void {
    this.#connection.close();
  }

  #prepare(sql: string): StatementSync {
    const statement = this.#statements.get(sql) ?? this.#connection.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}

function bind(parameters: Parameter[]): SQLInputValue[] {
  return parameters.map((value) => (typeof value === "boolean" ? Number(value) : (value ?? null)));
}
