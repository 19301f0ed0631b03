import { rmSync } from "node:fs";
import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";

type Parameter = SQLInputValue | boolean | undefined;

const BUSY_TIMEOUT_MS = 5000;
const WAL_DEADLINE_MS = 10_000;
const SQLITE_ERROR = 1;
const SQLITE_CORRUPT = 11;
const SQLITE_NOTADB = 26;

export function sqliteCodeOf(error: unknown): number | undefined {
  // The low byte is the primary result code.
  return error instanceof Error && "errcode" in error ? Number(error.errcode) & 0xff : undefined;
}

export function isDamage(error: unknown): boolean {
  const code = sqliteCodeOf(error);
  // SQLite reports one damaged field of the header as a general error.
  if (code === SQLITE_ERROR) return (error as Error).message === "unsupported file format";
  return code === SQLITE_CORRUPT || code === SQLITE_NOTADB;
}

export function removeDatabase(path: string): void {
  for (const part of ["-wal", "-shm", "-journal", ""]) rmSync(path + part, { force: true });
}

/** An SQLite connection that prepares each statement once. */
export class Database {
  /** Called when a statement runs into damage, however its caller handles the error. */
  onDamage: ((error: Error) => void) | undefined;
  readonly #connection: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  constructor(path: string, { readOnly = false } = {}) {
    this.#connection = new DatabaseSync(path, { readOnly, timeout: BUSY_TIMEOUT_MS });
  }

  get version(): number {
    return this.get<{ user_version: number }>("PRAGMA user_version")?.user_version ?? 0;
  }

  exec(script: string): void {
    this.#watched(() => this.#connection.exec(script));
  }

  /** Sets how long a statement waits for another connection's lock before it fails. */
  setBusyTimeout(ms = BUSY_TIMEOUT_MS): void {
    this.exec(`PRAGMA busy_timeout = ${ms}`);
  }

  /** Returns how many rows changed. */
  run(sql: string, ...parameters: Parameter[]): number {
    return Number(this.#watched(() => this.#prepare(sql).run(...bind(parameters))).changes);
  }

  get<Row>(sql: string, ...parameters: Parameter[]): Row | undefined {
    return this.#watched(() => this.#prepare(sql).get(...bind(parameters))) as Row | undefined;
  }

  all<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.#watched(() => this.#prepare(sql).all(...bind(parameters))) as Row[];
  }

  *each<Row>(sql: string, ...parameters: Parameter[]): Iterable<Row> {
    try {
      yield* this.#prepare(sql).iterate(...bind(parameters)) as Iterable<Row>;
    } catch (error) {
      this.#fail(error);
    }
  }

  transaction<Result>(work: () => Result): Result {
    if (this.#connection.isTransaction) return work();
    this.exec("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.exec("COMMIT");
      return result;
    } catch (error) {
      // When the disk is full, SQLite has rolled back already.
      if (this.#connection.isTransaction) this.#connection.exec("ROLLBACK");
      throw error;
    }
  }

  /** For a write that may be lost in a power cut. It reaches the disk with the next synced write. */
  runUnsynced(sql: string, ...parameters: Parameter[]): void {
    this.exec("PRAGMA synchronous = NORMAL");
    try {
      this.run(sql, ...parameters);
    } finally {
      this.exec("PRAGMA synchronous = FULL");
    }
  }

  /**
   * Moves the log into the file and empties it, since it holds earlier versions of pages. Other connections cannot
   * write while this waits for a reader, so it waits in short spells.
   */
  emptyWal(): void {
    this.setBusyTimeout(20);
    try {
      for (const deadline = Date.now() + WAL_DEADLINE_MS; Date.now() < deadline;) {
        if (this.get<{ busy: number }>("PRAGMA wal_checkpoint(TRUNCATE)")?.busy === 0) return;
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
      }
      throw new Error("Another connection keeps reading the database, so its log cannot be emptied.");
    } finally {
      this.setBusyTimeout();
    }
  }

  close(): void {
    this.#connection.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #watched<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      return this.#fail(error);
    }
  }

  #fail(error: unknown): never {
    if (isDamage(error)) this.onDamage?.(error as Error);
    throw error;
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
