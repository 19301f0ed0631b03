import { Database, isDamage, removeDatabase } from "../host/store/database.ts";
import { snippetOf } from "./snippet.ts";
import type { Source } from "./sources.ts";

/** This file is a cache. One of another format is thrown away and built again. */
const FORMAT = 2;
const SCHEMA = `
  CREATE TABLE sources (thread TEXT PRIMARY KEY, size INTEGER NOT NULL, read_to INTEGER NOT NULL, seam TEXT NOT NULL, title TEXT NOT NULL) STRICT, WITHOUT ROWID;
  CREATE TABLE passages (id INTEGER PRIMARY KEY AUTOINCREMENT, thread TEXT NOT NULL, entry TEXT, text TEXT NOT NULL) STRICT;
  CREATE INDEX passages_by_thread ON passages (thread, entry);
  CREATE VIRTUAL TABLE trigrams USING fts5(text, tokenize = 'trigram', content = '', contentless_delete = 1);
  PRAGMA user_version = ${FORMAT}`;

/** The limit keeps one long thread from crowding out the others. */
const HITS_PER_THREAD = 3;
const WIDE = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}ー]/gu;

/** Line ends stay, since they tell a snippet what is a heading or code. */
function tidy(text: string): string {
  return text.normalize("NFC").replaceAll(/[\s\0]{2,}|[^\S \n]|\0/g, (run) => (run.includes("\n") ? "\n" : " "));
}

/** A trigram index needs three characters, and most CJK words are shorter, so each CJK character is padded. */
function indexed(text: string): string {
  return text.toLowerCase().replaceAll("\n", " ").replaceAll("ς", "σ").replaceAll(WIDE, "$&\u0001\u0001");
}

export interface Match {
  readonly thread: string;
  readonly entry?: string;
  readonly snippet: string;
}

function open(path: string): Database {
  let database = new Database(path);
  try {
    if (database.version === FORMAT) return database;
  } catch (error) {
    if (!isDamage(error)) throw error;
  }
  database.close();
  removeDatabase(path);
  database = new Database(path);
  database.exec("PRAGMA journal_mode = WAL");
  database.transaction(() => database.exec(SCHEMA));
  return database;
}

/** The full text of every thread. */
export class SearchIndex {
  readonly #database: Database;

  constructor(path: string) {
    this.#database = open(path);
    this.#database.exec("PRAGMA synchronous = NORMAL");
  }

  isCurrent({ thread, size, title, fingerprint }: Source): boolean {
    const sql = "SELECT 1 FROM sources WHERE thread = ? AND size = ? AND title = ? AND seam = coalesce(?, seam)";
    return this.#database.get(sql, thread, size, title, fingerprint) !== undefined;
  }

  threads(): string[] {
    return this.#database.all<{ thread: string }>("SELECT thread FROM sources").map(({ thread }) => thread);
  }

  /** Later passages get higher numbers, and hits come highest first. So add the oldest sources first. */
  add(sources: readonly Source[]): void {
    this.#database.transaction(() => sources.forEach((source) => this.#read(source)));
  }

  remove(thread: string): void {
    this.#database.transaction(() => {
      this.#removePassages("thread = ?", thread);
      this.#database.run("DELETE FROM sources WHERE thread = ?", thread);
    });
  }

  /** A removed passage stays in the full-text index, in free pages and in the log until they are written anew. */
  scrub(): void {
    this.#database.exec("INSERT INTO trigrams (trigrams) VALUES ('optimize'); VACUUM");
    this.#database.emptyWal();
  }

  /** Finds `text` literally, ignoring case. */
  *search(text: string): Generator<Match> {
    const query = tidy(text).replaceAll("\n", " ").trim();
    const term = indexed(query);
    const short = Array.from(term).length < 3;
    const sql = short
      ? "SELECT thread, entry, text FROM passages WHERE instr(lower(text), ?1) OR instr(text, ?2) ORDER BY id DESC"
      : "SELECT thread, entry, passages.text FROM trigrams JOIN passages ON id = trigrams.rowid WHERE trigrams MATCH ?1 ORDER BY trigrams.rowid DESC";
    const parameters = short ? [term, term.toUpperCase()] : [`"${term.replaceAll('"', '""')}"`];
    const seen = new Map<string, string[]>();
    for (const row of this.#database.each<{ thread: string; entry: string | null; text: string }>(sql, ...parameters)) {
      const snippets = seen.get(row.thread) ?? [];
      if (snippets.length >= HITS_PER_THREAD) continue;
      const snippet = snippetOf(row.text, query, row.entry !== null);
      if (snippets.includes(snippet)) continue;
      seen.set(row.thread, [...snippets, snippet]);
      yield { thread: row.thread, entry: row.entry ?? undefined, snippet };
    }
  }

  #read({ thread, size, title, fingerprintAt, passagesAfter }: Source): void {
    const sql = "SELECT read_to AS readTo, seam, title FROM sources WHERE thread = ?";
    const known = this.#database.get<{ readTo: number; seam: string; title: string }>(sql, thread);
    let readTo = 0;
    let seam = "";
    try {
      const continues = known !== undefined && known.readTo <= size && known.seam === fingerprintAt(known.readTo);
      if (continues) readTo = known.readTo;
      else if (known) this.#removePassages("thread = ?", thread);
      if (continues && known.title !== title) this.#removePassages("thread = ? AND entry IS NULL", thread);
      if (!continues || known.title !== title) this.#insert(thread, null, title);
      for (const { passage, end } of passagesAfter(readTo)) {
        if (passage) this.#insert(thread, passage.entry, passage.text);
        readTo = end;
      }
      seam = fingerprintAt(readTo);
    } catch (error) {
      // A file that went away or cannot be opened is read from its start when it next changes.
      if (!(error instanceof Error && "syscall" in error)) throw error;
    }
    this.#database.run("INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?, ?)", thread, size, readTo, seam, title);
  }

  #insert(thread: string, entry: string | null, given: string): void {
    const text = tidy(given);
    this.#database.run("INSERT INTO passages (thread, entry, text) VALUES (?, ?, ?)", thread, entry, text);
    this.#database.run("INSERT INTO trigrams (rowid, text) VALUES (last_insert_rowid(), ?)", indexed(text));
  }

  #removePassages(condition: string, thread: string): void {
    this.#database.run(`DELETE FROM trigrams WHERE rowid IN (SELECT id FROM passages WHERE ${condition})`, thread);
    this.#database.run(`DELETE FROM passages WHERE ${condition}`, thread);
  }
}
