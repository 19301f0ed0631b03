import type * as z from "zod/mini";
import type { Database } from "./database.ts";

/** One small value that the host remembers but can do without, such as its port. */
export class Memo<Value> {
  readonly #database: Database;
  readonly #key: string;
  readonly #schema: z.ZodMiniType<Value>;

  constructor(database: Database, key: string, schema: z.ZodMiniType<Value>) {
    this.#database = database;
    this.#key = key;
    this.#schema = schema;
  }

  read(): Value | undefined {
    const row = this.#database.get<{ value: string }>("SELECT value FROM memos WHERE key = ?", this.#key);
    return row && this.#schema.safeParse(JSON.parse(row.value)).data;
  }

  write(value: Value): void {
    this.#database.run("INSERT OR REPLACE INTO memos VALUES (?, ?)", this.#key, JSON.stringify(value));
  }
}
