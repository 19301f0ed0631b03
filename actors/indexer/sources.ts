// Where the search index reads from: a Pi session file, or a transcript in the store.
import { hash } from "node:crypto";
import type { Item } from "../../machines/protocol/transcript.ts";
import type { Database } from "../host/store/database.ts";
import { Transcript } from "../host/store/transcripts.ts";
import { type Passage, passagesOf } from "../pi/journal/summary.ts";
import { linesBackward } from "../system/lines.ts";

export interface Source {
  readonly thread: string;
  readonly title: string;
  /** How far it can be read. */
  readonly size: number;
  /** A fingerprint that shows whether the content before `end` has changed since it was read. */
  readonly fingerprintAt: (end: number) => string;
  /** The fingerprint, if it is the same at every end. */
  readonly fingerprint?: string;
  readonly passagesAfter: (from: number) => Iterable<{ passage?: Passage; end: number }>;
}

interface Row extends Pick<Source, "thread" | "title" | "size"> {
  readonly path: string | null;
}

/** A stored transcript is read up to its first open item, since that will still change. */
const ROWS = `
  SELECT id AS thread, title, path, coalesce(
    size,
    (SELECT min(number) - 1 FROM transcript_items WHERE thread = id AND open),
    (SELECT max(number) FROM transcript_items WHERE thread = id),
    0
  ) AS size
  FROM threads LEFT JOIN journal_files ON path = journal
  WHERE trashed_at IS NULL AND (path IS NOT NULL OR runtime != 'pi')`;

function searchableIn(item: Item): string {
  if (item.kind === "tool") return item.status === "failed" ? `${item.subject}\n${item.text}` : item.subject;
  return item.kind === "thinking" ? "" : item.text;
}

export function fileSource(row: Omit<Row, "path">, path: string): Source {
  const fingerprintAt = (end: number): string => {
    const [last] = linesBackward(path, end);
    return hash("sha1", last?.bytes ?? "");
  };
  return { ...row, fingerprintAt, passagesAfter: (from) => passagesOf(path, from) };
}

function sourceFrom(store: Database, { path, ...row }: Row): Source {
  if (path !== null) return fileSource(row, path);
  const passagesAfter: Source["passagesAfter"] = (from) =>
    new Transcript(store, row.thread)
      .after(from)
      .slice(0, row.size - from)
      .map((item) => {
        const [entry = "", text] = [item.entry, searchableIn(item)];
        return { end: Number(entry), passage: text ? { entry, text } : undefined };
      });
  const fingerprint = String(new Transcript(store, row.thread).facts.rewrites ?? "");
  return { ...row, fingerprint, fingerprintAt: () => fingerprint, passagesAfter };
}

export function sourceOf(store: Database, thread: string): Source | undefined {
  const row = store.get<Row>(`${ROWS} AND id = ?`, thread);
  return row && sourceFrom(store, row);
}

/** Oldest first. */
export function* sources(store: Database): Generator<Source> {
  for (const row of store.each<Row>(`${ROWS} ORDER BY updated_at`)) yield sourceFrom(store, row);
}
