import { type Spending, TOKEN_KINDS } from "../../../machines/host/usage.ts";
import type { AgentImage, ForkPoint } from "../../../machines/protocol/agent.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import type { SubAgent } from "../../../machines/protocol/sub-agents.ts";
import type { Todo } from "../../../machines/protocol/todos.ts";
import { isOpen, type Item } from "../../../machines/protocol/transcript.ts";
import type { Database } from "./database.ts";

const KINDS = [...TOKEN_KINDS, "cost"] as const;

/** What Tau knows of a conversation besides its items. */
export interface TranscriptFacts {
  /** The runtime's own name for it. */
  readonly conversation?: string;
  /** Where the next conversation is forked from, while there is none. */
  readonly fork?: ForkPoint;
  /** The sub-agents that the runtime has started by itself. */
  readonly subAgents?: readonly SubAgent[];
  /** This is the transcript of one of that thread's sub-agents. */
  readonly subAgentOf?: string;
  /** The runtime could not find it. */
  readonly lost?: boolean;
  /** The last item that the runtime is sure to have seen. Later items are sent before the next prompt. */
  readonly told?: number;
  readonly model?: string;
  readonly thinking?: string;
  readonly mode?: string;
  readonly contextTokens?: number;
  readonly contextWindow?: number;
  readonly todos?: readonly Todo[];
  /** No turn has run since it was imported, so the runtime's next totals are mostly its past. */
  readonly imported?: boolean;
  /** For each of its conversations, what identifies the state in which an import last read it. */
  readonly readings?: Readonly<Record<string, string>>;
  /** The title that an import gave the thread. A later import leaves any other title alone. */
  readonly importedTitle?: string;
  /** How often an import has replaced items, rather than only added some. */
  readonly rewrites?: number;
  /** The runtime's running totals, as it last gave them. */
  readonly totals?: Readonly<Record<string, Spending>>;
}

/** One thread's rows, for a runtime that keeps no journal that Tau can read. An item's entry is its number. */
export class Transcript {
  readonly #database: Database;
  readonly #thread: string;

  constructor(database: Database, thread: string) {
    this.#database = database;
    this.#thread = thread;
  }

  /** The thread that has one of the runtime's conversations. */
  static threadOf(database: Database, conversation: string): string | undefined {
    return database.get<{ thread: string }>("SELECT thread FROM transcript_names WHERE name = ?", conversation)?.thread;
  }

  /** The runtime's names for this thread: one for each time that it has started over. */
  get conversations(): string[] {
    const sql = "SELECT name FROM transcript_names WHERE thread = ? ORDER BY rowid";
    return this.#database.all<{ name: string }>(sql, this.#thread).map(({ name }) => name);
  }

  get facts(): TranscriptFacts {
    const row = this.#database.get<{ facts: string }>("SELECT facts FROM transcripts WHERE thread = ?", this.#thread);
    return JSON.parse(row?.facts ?? "{}") as TranscriptFacts;
  }

  /** The number of the last item. */
  get end(): number {
    const sql = "SELECT max(number) AS last FROM transcript_items WHERE thread = ?";
    return this.#database.get<{ last: number | null }>(sql, this.#thread)?.last ?? 0;
  }

  note(changes: TranscriptFacts): void {
    this.#database.transaction(() => {
      const facts = JSON.stringify({ ...this.facts, ...changes });
      this.#database.run("INSERT OR REPLACE INTO transcripts VALUES (?, ?)", this.#thread, facts);
      if (changes.conversation) this.claim(changes.conversation);
    });
  }

  /** Records that one of the runtime's conversations belongs to this thread, so that no import makes another of it. */
  claim(conversation: string): void {
    this.#database.run("INSERT OR REPLACE INTO transcript_names VALUES (?, ?)", conversation, this.#thread);
  }

  /** The names that the next item must have. */
  next(): { id: string; entry: string } {
    const entry = String(this.end + 1);
    return { id: `item-${entry}`, entry };
  }

  /** `whole` is all of a tool's output or diff, where the item holds a part. */
  put(item: Item, whole?: string): void {
    const sql = "INSERT OR REPLACE INTO transcript_items VALUES (?, ?, ?, ?, ?)";
    this.#database.run(sql, this.#thread, Number(item.entry), isOpen(item), JSON.stringify(item), whole);
  }

  /** Newest first. */
  *before(number: number): Generator<Item> {
    for (let from = number; ;) {
      // In batches, so that a reader that pauses holds no statement open.
      const sql = "SELECT item FROM transcript_items WHERE thread = ? AND number < ? ORDER BY number DESC LIMIT 50";
      const items = this.#items(sql, from);
      yield* items;
      if (items.length < 50) return;
      from = Number(items.at(-1)?.entry);
    }
  }

  /** Oldest first. */
  after(number: number): Item[] {
    return this.#items("SELECT item FROM transcript_items WHERE thread = ? AND number > ? ORDER BY number", number);
  }

  /** What is stored beside an item, in the form that `put` and `putImage` take. */
  contentOf({ entry, images = [] }: Item): { whole?: string; images: AgentImage[] } {
    const sql = "SELECT whole FROM transcript_items WHERE thread = ? AND number = ?";
    const row = this.#database.get<{ whole: string | null }>(sql, this.#thread, Number(entry));
    const stored = images.map((name) => this.image(name));
    return {
      whole: row?.whole ?? undefined,
      images: stored.map(({ mime, bytes }) => ({ mime, data: Buffer.from(bytes).toString("base64") })),
    };
  }

  /** Removes the later items, with their images. */
  removeAfter(number: number): void {
    const named = "SELECT value FROM transcript_items, json_each(item, '$.images') WHERE thread = ?1 AND number > ?2";
    this.#database.run(`DELETE FROM transcript_images WHERE thread = ?1 AND name IN (${named})`, this.#thread, number);
    this.#database.run("DELETE FROM transcript_items WHERE thread = ? AND number > ?", this.#thread, number);
  }

  /** Takes items out of what the agent is told, or puts them back. */
  setForgotten(numbers: readonly number[], forgotten: boolean): void {
    const sql = `UPDATE transcript_items SET item = json_patch(item, ?) WHERE thread = ? AND number IN (SELECT value FROM json_each(?))`;
    this.#database.run(sql, JSON.stringify({ forgotten: forgotten || null }), this.#thread, JSON.stringify(numbers));
  }

  /** Copies the items up to `number` with their images, in place of what the other thread has. */
  copyTo(thread: string, number: number): void {
    new Transcript(this.#database, thread).remove();
    const items = "SELECT ?3, number, open, item, whole FROM transcript_items WHERE thread = ?1 AND number <= ?2";
    const names = "SELECT value FROM transcript_items, json_each(item, '$.images') WHERE thread = ?2";
    const images = `SELECT ?2, name, mime, bytes FROM transcript_images WHERE thread = ?1 AND name IN (${names})`;
    this.#database.run(`INSERT INTO transcript_items ${items}`, this.#thread, number, thread);
    this.#database.run(`INSERT INTO transcript_images ${images}`, this.#thread, thread);
  }

  /** Removes a copy that has no thread's row. For any other, removing that row does it. */
  remove(): void {
    for (const table of ["transcripts", "transcript_items", "transcript_images"])
      this.#database.run(`DELETE FROM ${table} WHERE thread = ?`, this.#thread);
  }

  setForkPoint(number: number, forkPoint: ForkPoint): void {
    const sql = "UPDATE transcript_items SET item = json_patch(item, ?) WHERE thread = ? AND number = ?";
    this.#database.run(sql, JSON.stringify({ forkPoint }), this.#thread, number);
  }

  dropForkPointsAfter(number: number): void {
    const sql = "UPDATE transcript_items SET item = json_remove(item, '$.forkPoint') WHERE thread = ? AND number > ?";
    this.#database.run(sql, this.#thread, number);
  }

  /** The numbers of the earlier items that the agent is not told. */
  forgottenBefore(number: number): number[] {
    const sql = "SELECT number FROM transcript_items WHERE thread = ? AND number < ? AND item ->> 'forgotten'";
    return this.#database.all<{ number: number }>(sql, this.#thread, number).map((row) => row.number);
  }

  /** The facts with which a new conversation continues from item `number`. The runtime is told what follows the fork. */
  forkedAt(number: number): TranscriptFacts {
    const sql = `
      SELECT item FROM transcript_items WHERE thread = ? AND number <= ?
      AND item -> 'forkPoint' IS NOT NULL AND item ->> 'forgotten' IS NULL ORDER BY number DESC LIMIT 1`;
    const [item] = this.#items(sql, number);
    const told = Number(item?.entry ?? 0);
    return {
      conversation: undefined,
      fork: item?.forkPoint,
      lost: undefined,
      told,
      totals: undefined,
      imported: undefined,
      todos: undefined,
    };
  }

  /** Closes the replies and calls that a dead runtime left open. */
  closeOpen(): void {
    for (const item of this.#items("SELECT item FROM transcript_items WHERE thread = ? AND open"))
      this.put(item.kind === "tool" ? { ...item, status: "unfinished" } : ({ ...item, streaming: false } as Item));
  }

  wholeOf(entry: string): string {
    const sql = `SELECT coalesce(whole, item ->> 'diff', item ->> 'text') AS whole FROM transcript_items WHERE thread = ? AND number = ?`;
    const row = this.#database.get<{ whole: string }>(sql, this.#thread, Number(entry) || 0);
    if (!row) throw new Refusal("not-found", "That tool call has no stored output.");
    return row.whole;
  }

  putImage(name: string, { mime, data }: AgentImage): void {
    const sql = "INSERT OR REPLACE INTO transcript_images VALUES (?, ?, ?, ?)";
    this.#database.run(sql, this.#thread, name, mime, Buffer.from(data, "base64"));
  }

  image(name: string): { mime: string; bytes: Uint8Array<ArrayBuffer> } {
    const sql = "SELECT mime, bytes FROM transcript_images WHERE thread = ? AND name = ?";
    const row = this.#database.get<{ mime: string; bytes: Uint8Array<ArrayBuffer> }>(sql, this.#thread, name);
    if (!row) throw new Refusal("not-found", "The thread has no such image.");
    return { ...row };
  }

  /** With `total`, stores the increase since the last total. A total that has shrunk has restarted from zero. */
  spend(at: number, model: string, given: Spending, total?: string): void {
    const { totals, imported } = this.facts;
    if (imported && total !== undefined) return this.note({ totals: { ...totals, [total]: given } });
    const last = total !== undefined && totals && Object.hasOwn(totals, total) ? totals[total] : undefined;
    const before = last && KINDS.every((kind) => given[kind] >= last[kind]) ? last : undefined;
    const added = KINDS.map((kind) => given[kind] - (before?.[kind] ?? 0));
    if (!added.some(Boolean)) return;
    this.#database.transaction(() => {
      const sql = "INSERT INTO transcript_spending VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
      this.#database.run(sql, this.#thread, at, model, ...added);
      if (total !== undefined) this.note({ totals: { ...totals, [total]: given } });
    });
  }

  spending(): Map<string, Spending> {
    const sql = `SELECT model, ${KINDS.map((kind) => `sum(${kind}) AS ${kind}`).join()} FROM transcript_spending WHERE thread = ? GROUP BY model`;
    const rows = this.#database.all<Spending & { model: string }>(sql, this.#thread);
    return new Map(rows.map(({ model, ...spent }) => [model, spent]));
  }

  get prompts(): number {
    const sql = "SELECT count(*) AS count FROM transcript_items WHERE thread = ? AND item ->> 'kind' = 'user'";
    return this.#database.get<{ count: number }>(sql, this.#thread)?.count ?? 0;
  }

  get changedFiles(): number {
    const sql = `
      SELECT count(DISTINCT item ->> 'subject') AS count FROM transcript_items
      WHERE thread = ? AND item ->> 'action' IN ('edit', 'write') AND item ->> 'status' = 'done'`;
    return this.#database.get<{ count: number }>(sql, this.#thread)?.count ?? 0;
  }

  #items(sql: string, ...parameters: number[]): Item[] {
    return this.#database
      .all<{ item: string }>(sql, this.#thread, ...parameters)
      .map(({ item }) => JSON.parse(item) as Item);
  }
}

/** What these threads have spent since a time, by quarter of an hour. */
export function spendingSince(
  database: Database,
  since: number,
): { runtime: string; cwd: string; at: number; model: string; spent: Spending }[] {
  const sql = `
    SELECT runtime, cwd, min(at) AS at, model, ${KINDS.map((kind) => `sum(${kind}) AS ${kind}`).join()}
    FROM transcript_spending JOIN threads ON id = thread WHERE at >= ? AND trashed_at IS NULL
    GROUP BY runtime, cwd, model, at / 900000`;
  return database
    .all<Spending & { runtime: string; cwd: string; at: number; model: string }>(sql, since)
    .map(({ runtime, cwd, at, model, ...spent }) => ({ runtime, cwd, at, model, spent }));
}
